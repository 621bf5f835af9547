"""`indexer evaluate`"""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer

from indexer.cli.options import MethodOption, MinFace, Models, Workers
from indexer.cli.terminal import printable
from indexer.errors import UsageError
from indexer.scanning.settings import DEFAULT_METHOD, Settings

# Each is a module of `indexer.evaluation`.
Dataset = Literal["aflw2000", "pointing04", "wider", "fairface", "faceless", "patches"]


def evaluate(
    dataset: Annotated[Dataset, typer.Argument(case_sensitive=False, help="What to measure on.")],
    place: Annotated[
        Path,
        typer.Argument(metavar="[DIR]", help="The set's folder; for patches, a CSV of points."),
    ] = Path(),
    method: MethodOption = DEFAULT_METHOD,
    workers: Workers = None,
    min_face: MinFace = None,
    models: Models = None,
) -> None:
    """Measure accuracy on a public data set, with the code that a scan runs.

    Example: indexer evaluate aflw2000 ./AFLW2000
    """
    from indexer.evaluation.measures import report_lines
    from indexer.evaluation.trial import Trial

    if not place.exists():
        raise UsageError(f"{place} does not exist.")
    if dataset == "patches":
        method = "triangle"  # whose nets they are
    trial = Trial(Settings.choose(method, min_face, models), workers, progress=True)
    for line in report_lines(import_module(f"indexer.evaluation.{dataset}").measure(place, trial)):
        print(printable(line))
