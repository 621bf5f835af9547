"""`indexer evaluate`"""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer

from indexer.analysis.settings import DEFAULT_METHOD, Method, Settings
from indexer.cli.options import MethodOption, MinFace, Models, ShapeFile, Workers
from indexer.cli.terminal import printable, say
from indexer.errors import UsageError

# Each is a module of `indexer.evaluation`.
Dataset = Literal[
    "aflw2000",
    "hard",
    "pointing04",
    "wider",
    "fairface",
    "qualities",
    "eyes",
    "faceless",
    "patches",
    "synthetic",
]
OWN_METHODS: dict[Dataset, Method] = {"patches": "triangle", "synthetic": "pso"}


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
    shape_model: ShapeFile = None,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="For synthetic: the plots. Default: synthetic.png, here."
        ),
    ] = None,
) -> None:
    """Measure a scan's accuracy on a public data set.

    Example: indexer evaluate aflw2000 ./AFLW2000
    """
    from indexer.evaluation.measures import report_lines
    from indexer.evaluation.trial import Trial

    if not place.exists():
        raise UsageError(f"{place} does not exist.")
    if plot and dataset != "synthetic":
        raise UsageError("Only `indexer evaluate synthetic` draws plots.")
    settings = Settings.choose(OWN_METHODS.get(dataset, method), min_face, models, shape_model)
    if dataset == "synthetic":
        _synthetic(settings.model("shape.npz"), plot or Path("synthetic.png"))
        return
    trial = Trial(settings, workers, progress=True)
    for line in report_lines(import_module(f"indexer.evaluation.{dataset}").measure(place, trial)):
        print(printable(line))


def _synthetic(shape_model: Path, plot: Path) -> None:
    from indexer.drawing.saving import check_picture_file, save_picture
    from indexer.drawing.synthetic_plots import draw_experiments
    from indexer.evaluation.measures import report_lines
    from indexer.evaluation.synthetic import NOTE, run_experiments
    from indexer.shape_fit.model_files import read_shape_model

    check_picture_file(plot)
    model, done = read_shape_model(shape_model), []
    print(NOTE)
    for experiment in run_experiments(model):
        print("", experiment.title, *report_lines(experiment.report()), sep="\n", flush=True)
        done.append(experiment)
    save_picture(draw_experiments(done), plot)
    say(f"Wrote {plot}")
