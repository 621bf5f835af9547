"""Command: compute `skin.npy`, the table of skin probability over (Cb, Cr)."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from indexer.arrays import Floats, Pixels
from indexer.media.decode import read_photo
from indexer.methods.triangle.skin import chroma
from training.command import Data, Out, run
from training.data.sources import photos_of

FAIRFACE_PHOTOS = 10_000
CHEEKS_AND_NOSE = np.s_[95:135, 75:149]  # of a FairFace crop, which is aligned
SMOOTHING = 1.5  # levels of Cb and Cr
FLOOR = 1e-6  # added to the other colours' density, so that a colour never seen is not skin


def histogram(rgb: Pixels) -> Floats:
    cb, cr = chroma(rgb)
    return np.bincount(cb.ravel().astype(int) * 256 + cr.ravel(), minlength=256**2).reshape(
        256, 256
    )


def uci_histograms(file: Path) -> tuple[Floats, Floats]:
    """Skin and the rest. The columns are B, G, R and a label, whatever a header may say."""
    lines = [line.replace(",", " ") for line in file.read_text().splitlines() if line[:1].isdigit()]
    rows = np.loadtxt(lines, np.uint8)
    rgb, skin = rows[:, 2::-1], rows[:, 3] == 1
    return histogram(rgb[None, skin]), histogram(rgb[None, ~skin])


def fairface_skin(data: Path) -> Iterator[Floats]:
    """Real cheeks under real light, balanced over seven groups, which UCI's studio samples lack."""
    for path in tqdm(photos_of(data, "fairface")[:FAIRFACE_PHOTOS], "skin"):
        yield histogram(read_photo(path).rgb[CHEEKS_AND_NOSE])


def density(counts: Floats) -> Floats:
    return cv2.GaussianBlur(counts / counts.sum(), (0, 0), SMOOTHING)


def build_skin_table(data: Data, out: Out) -> None:
    """Bayes' rule on two colour histograms, with even odds. Nothing in it is random."""
    uci_skin, uci_other = uci_histograms(data / "uci-skin" / "Skin_NonSkin.txt")
    skin = (density(uci_skin) + density(sum(fairface_skin(data), np.zeros((256, 256))))) / 2
    chance = skin / (skin + density(uci_other) + FLOOR)
    out.mkdir(parents=True, exist_ok=True)
    np.save(out / "skin.npy", (255 * chance).round().astype(np.uint8))
    print(f"Wrote {out / 'skin.npy'}")


if __name__ == "__main__":
    run(build_skin_table)
