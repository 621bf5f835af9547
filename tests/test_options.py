"""The options that a root remembers."""

import shutil

import pytest
from helpers import names, on_both_databases, rows
from PIL import Image

import indexer
from indexer.shipped import shipped


def methods():
    return [face.method for face in rows()]


@on_both_databases
def test_a_root_keeps_its_options_and_the_summary_names_them_until_defaults(cli, library):
    indexer.scan(library, min_face=40)
    indexer.scan(library, method="triangle")
    message = cli("scan", library).stderr
    assert f"Options for {library}: --method triangle --min-face 40 " in message
    assert ("4 skipped" in message, methods()) == (True, ["triangle"] * 2)
    assert "Options" not in cli("scan", library, "--defaults").stderr
    assert (indexer.scan(library).skipped, methods()) == (4, ["net"] * 2)


def test_a_root_inside_another_inherits_and_may_differ(library):
    indexer.scan(library, min_face=40)
    assert indexer.scan(library / "navy").skipped == 1
    indexer.scan(library / "navy", method="pso")
    indexer.scan(library / "astronaut.jpg", method="triangle")
    summary = indexer.scan(library)
    assert (summary.skipped, methods()) == (4, ["triangle", "pso"])
    assert summary.options[library / "navy"].min_face == 40
    indexer.scan(library, method="net")
    assert methods() == ["net"] * 2


def test_two_roots_with_other_options_each_keep_their_reading_of_one_photo(library, tmp_path):
    shutil.copytree(library, other := tmp_path / "scans")
    indexer.scan(library)
    indexer.scan(other, method="triangle")
    assert indexer.scan([library, other]).skipped == 8
    assert methods() == ["net", "net", "triangle", "triangle"]


def test_models_are_remembered_only_if_they_load_and_their_loss_is_an_error(library, tmp_path):
    indexer.scan(library)
    (own := tmp_path / "own").mkdir()
    (own / "face.onnx").write_text("not a model")
    with pytest.raises(indexer.IndexerError, match="not a usable"):
        indexer.scan(library, models=own)
    assert indexer.scan(library).options[library].models is None
    shutil.copy(shipped("models") / "face.onnx", own)
    indexer.scan(library, models=own)
    with indexer.Index() as index:
        assert index.example_settings().model("face.onnx") == own / "face.onnx"
    shutil.rmtree(own)
    with pytest.raises(indexer.UsageError, match="`defaults` resets"):
        indexer.scan(library)
    assert indexer.scan(library, defaults=True).skipped == 4


def test_examples_are_read_with_the_roots_options(library, tmp_path, astronaut):
    (tmp_path / "set").mkdir()
    astronaut.save(example := tmp_path / "set" / "example.png")
    indexer.scan(library, method="pso")
    indexer.scan(example, method="pso")
    assert rows(like=example, limit=1)[0].distance == 0
    with indexer.Index() as index:
        assert index.example_settings().method == "pso"
    wide = Image.new("RGB", (3000, 2000))
    wide.paste(astronaut.reduce(4), (100, 100))
    wide.save(example)
    indexer.scan([library, example], method="triangle", min_face=20)
    with indexer.Index() as index:
        settings = index.example_settings(under=library)
        assert (settings.method, settings.min_face) == ("net", 20)
        assert len(index.sample(1, match=example.parent)) == 1


def test_an_example_may_be_smaller_than_the_librarys_minimum(library, fill):
    indexer.scan(library, min_face=400)
    fill({"/a.jpg": [{}]})
    assert names(like=library / "astronaut.jpg") == ["a.jpg"]
