"""The map of `stats --plot`."""

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from PIL import Image

from indexer.drawing.charts import rendered
from indexer.retrieval.coverage import YAWS, Bin, short_count, shown_pitches


def draw_coverage(coverage: dict[Bin, int]) -> Image.Image:
    pitches = shown_pitches(coverage)
    counts = np.array([[coverage.get(Bin(yaw, pitch), 0) for yaw in YAWS] for pitch in pitches])
    figure = Figure((9, 6), dpi=130, layout="constrained")
    axes, scale = figure.subplots(), LogNorm(1, max(counts.max(), 10))
    image = axes.imshow(np.where(counts, counts, np.nan), norm=scale)
    for row, column in np.argwhere(counts):
        count = counts[row, column]
        colour = "black" if scale(count) > 0.6 else "white"
        axes.text(column, row, short_count(count), ha="center", va="center", color=colour, size=9)
    axes.set_xticks(range(len(YAWS)), [f"{yaw}°" for yaw in YAWS])
    axes.set_yticks(range(len(pitches)), ["none" if p is None else f"{p}°" for p in pitches])
    axes.set(xlabel="yaw: positive to the image's right", ylabel="pitch: positive up")
    axes.set_title(f"{counts.sum():,} faces, by pose")
    figure.colorbar(image, ax=axes, shrink=0.8, label="faces", format="%d")
    return rendered(figure)
