"""`indexer scan`"""

import sys
from typing import Annotated

import typer

from indexer.cli.options import Db, MethodOption, MinFace, Models, ShapeFile, Workers
from indexer.cli.terminal import counted, say
from indexer.scanning.settings import DEFAULT_METHOD

PROBLEMS_SHOWN = 10


def scan(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Folders or photos.")],
    db: Db = None,
    method: MethodOption = DEFAULT_METHOD,
    workers: Workers = None,
    min_face: MinFace = None,
    models: Models = None,
    shape_model: ShapeFile = None,
    progress: Annotated[bool, typer.Option(help="Show progress.")] = True,
) -> None:
    """Index the faces in new and changed photos.

    Example: indexer scan ~/Pictures
    """
    from indexer.scanning import run

    try:
        summary = run.scan(
            paths,
            db,
            method=method,
            workers=workers,
            min_face=min_face,
            models=models,
            shape_model=shape_model,
            progress=progress,
        )
    except KeyboardInterrupt:
        say("Stopped. What was analysed is kept, and the next scan goes on from there.")
        sys.exit(130)
    for problem in summary.problems[:PROBLEMS_SHOWN]:
        say(f"Can't read {problem.path}: {problem.cause}")
    if summary.unreadable > PROBLEMS_SHOWN:
        more = summary.unreadable - PROBLEMS_SHOWN
        say(f"... and {more:,} more. `indexer problems` lists the files.")
    say(
        f"{counted(summary.photos, 'photo')} analysed, {counted(summary.faces, 'face')} "
        f"({summary.faces_with_angle:,} with an angle), {summary.skipped:,} skipped as unchanged, "
        f"{summary.unreadable:,} unreadable, in {summary.seconds:.1f} s"
    )
