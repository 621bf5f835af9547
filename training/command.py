"""What every training command shares: its options, and how it reports an error."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from indexer.cli.app import run as run_program

Data = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="Folder of the data sets.")
]
Work = Annotated[Path, typer.Option(file_okay=False, help="Folder for labels and checkpoints.")]
Out = Annotated[Path, typer.Option(file_okay=False, help="Folder to write the model into.")]
Steps = Annotated[int, typer.Option(min=1, help="Batches to train on.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the weights and the batches.")]
Device = Annotated[str | None, typer.Option(help="cpu or cuda. Default: cuda where there is one.")]
Weights = Annotated[Path, typer.Option(exists=True, dir_okay=False, help="A teacher's file.")]
Start = Annotated[
    Path | None,
    typer.Option(
        exists=True, file_okay=False, help="Folder of models to start from, not from zero."
    ),
]
Freeze = Annotated[
    int, typer.Option(min=0, help="How many blocks of the starting net stay as they are.")
]
MinedFrom = Annotated[
    Path,
    typer.Option(
        exists=True, file_okay=False, help="Folder of the models whose mistakes to learn."
    ),
]

WORK = Path("work")


def run(command: Callable[..., None]) -> None:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command()(command)
    run_program(app)
