import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

import indexer
from indexer.analysis.settings import MODEL_FILES

ROOT = Path(__file__).parent.parent
SCRIPT = """
import multiprocessing, sys
sys.modules["torch"] = None  # so that importing it fails
import indexer
multiprocessing.set_start_method("spawn")
indexer.scan(sys.argv[1])
print(indexer.__file__, len(list(indexer.Index().query(yaw=(-15, 15)))), sep="\\n")
"""


def test_the_wheel_scans_and_queries_on_its_own_with_spawned_workers(tmp_path, library):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
        names = archive.namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"indexer"}
    assert {"indexer/py.typed", "indexer/models/face.onnx", "indexer/migrations/env.py"} <= set(
        names
    )
    lines = subprocess.check_output(
        [sys.executable, "-c", SCRIPT, library],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        text=True,
    )
    assert lines.splitlines() == [str(site / "indexer" / "__init__.py"), "2"]


def test_every_model_has_a_card():
    for name in {name for names in MODEL_FILES.values() for name in names}:
        card = (ROOT / "models" / name).with_suffix(".md").read_text()
        assert all(f"## {part}" in card for part in ("Data", "Command", "Figures", "Limits"))


def test_every_public_name_loads():
    assert [getattr(indexer, name).__name__ for name in indexer.__all__] == indexer.__all__
