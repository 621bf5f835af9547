import csv
import os
import shutil

import pytest
from helpers import on_both_databases
from PIL import ExifTags, Image

import indexer


def manifest(file):
    with open(file, newline="", encoding="utf-8", errors="surrogateescape") as lines:
        return list(csv.DictReader(lines))


def export(folder, search=None, **options):
    with indexer.Index() as index:
        return indexer.export(index.query(**search or {}), folder, **options)


@on_both_databases
def test_crops_are_upright_squares_that_show_the_face(cli, tmp_path, astronaut):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    astronaut.resize((2048, 2048)).rotate(90).save(tmp_path / "turned.jpg", exif=exif)
    indexer.scan(tmp_path / "turned.jpg")
    assert "1 file written" in cli("export", "out", "--pose", "frontal", "--size", 160).stderr
    (row,) = manifest(tmp_path / "out" / "manifest.csv")
    assert (row["file"], row["path"]) == ("000001-turned.jpg", str(tmp_path / "turned.jpg"))
    (face,) = indexer.analyze(tmp_path / "out" / row["file"])
    assert (face.x + face.w / 2, face.y + face.h / 2, face.h) == pytest.approx((80, 80, 100), abs=6)
    assert face.roll == pytest.approx(float(row["roll"]), abs=3)


@pytest.mark.parametrize("kind", ["crops", "copies", "links"])
def test_names_never_collide_and_nothing_is_overwritten(library, tmp_path, kind):
    for name in ("navy/astronaut.jpg", "=1+1 \n.jpg", os.fsdecode(b"\xe9" * 250 + b".jpg")):
        shutil.copy(library / "astronaut.jpg", library / name)
    indexer.scan(library)
    (out := tmp_path / "out").mkdir()
    mine = {name: (out / name).write_text("mine") for name in ("manifest.csv", "000001-_1_1__.jpg")}
    listed = [row for _ in range(2) for row in manifest(export(out, kind=kind).manifest)]
    assert len({row["file"] for row in listed}) == 10 == len(list(out.iterdir())) - 4
    assert {(out / name).read_text() for name in mine} == {"mine"}
    for row in listed:
        file = out / row["file"]
        assert (row["file"][0].isdigit(), file.is_symlink()) == (True, kind == "links")
        with open(row["path"], "rb") as photo:
            assert (file.read_bytes() == photo.read()) == (kind != "crops")


def test_a_photo_is_copied_once_and_listed_for_each_face(tmp_path, astronaut):
    pair = Image.new("RGB", (1024, 512))
    for left in (0, 512):
        pair.paste(astronaut, (left, 0))
    pair.save(tmp_path / "pair.png")
    indexer.scan(tmp_path / "pair.png")
    done = export(tmp_path / "out", kind="copies")
    assert (done.files, [row["file"] for row in manifest(done.manifest)]) == (
        1,
        ["000001-pair.png"] * 2,
    )


@pytest.mark.parametrize("kind", ["crops", "copies", "links"])
def test_a_photo_that_changed_or_went_is_left_out(library, tmp_path, hopper, kind):
    indexer.scan(library)
    hopper.save(library / "astronaut.jpg")
    (library / "navy" / "hopper.png").unlink()
    done = export(tmp_path / "out", kind=kind)
    assert [problem.cause[:7] for problem in done.problems] == ["changed", "No such"]
    assert (done.files, manifest(done.manifest)) == (0, [])


def test_a_sample_and_photos_with_no_face_can_be_exported(cli, library, tmp_path):
    indexer.scan(library)
    assert "1 file written" in cli("export", "a", "--sample", 1).stderr
    cli("export", "b", "--faces", 0, "--as", "links")
    assert (tmp_path / "b" / "000001-coffee.JPG").resolve() == library / "coffee.JPG"
    assert "no face to crop" in cli("export", "c", "--faces", 0, status=2).stderr
    assert "No face matches" in cli("export", "c", "--pose", "up").stderr
    assert not (tmp_path / "c").exists()
    assert "3 files" in cli("export", "d", "--faces", "0..1", "--as", "links").stderr


def test_an_export_that_fails_lists_what_it_wrote_and_leaves_no_half(
    library, tmp_path, monkeypatch
):
    def copy(source, target):
        target.write_bytes(b"half")
        if source.suffix == ".png":
            raise OSError(28, "No space left on device")

    indexer.scan(library)
    monkeypatch.setattr(shutil, "copy2", copy)
    with pytest.raises(OSError, match="No space"):
        export(out := tmp_path / "out", kind="copies")
    (row,) = manifest(out / "manifest.csv")
    assert sorted(os.listdir(out)) == [row["file"], "manifest.csv"]
