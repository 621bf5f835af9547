"""`indexer query`"""

from typing import Annotated, Literal

import typer

from indexer.cli.formats import FACE_WRITERS, write_paths
from indexer.cli.options import Db
from indexer.cli.terminal import say
from indexer.errors import UsageError

Format = Literal["table", "paths", "json", "jsonl", "csv"]


def query(
    yaw: Annotated[
        str | None, typer.Option(metavar="A..B", help="Positive to the image's right.")
    ] = None,
    pitch: Annotated[str | None, typer.Option(metavar="A..B", help="Positive up.")] = None,
    roll: Annotated[str | None, typer.Option(metavar="A..B", help="Positive clockwise.")] = None,
    max_uncertainty: Annotated[
        float | None, typer.Option(metavar="DEG", help="Leave out faces whose pose is less sure.")
    ] = None,
    min_size: Annotated[
        float | None, typer.Option(metavar="PX", help="Leave out faces whose longer side is less.")
    ] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", min=0, help="The most rows.")] = None,
    form: Annotated[
        Format, typer.Option("--format", help="One row a face; paths gives one a photo.")
    ] = "table",
    print0: Annotated[
        bool, typer.Option("--print0", help="Print paths that end in NUL, for xargs -0.")
    ] = False,
    db: Db = None,
) -> None:
    """List faces by their angles, in degrees.

    A range includes both ends, and either may be left out.

    Example: indexer query --yaw -15..15 --format paths
    """
    from indexer.index.filters import Filters, conditions
    from indexer.index.queries import Index

    if print0 and form not in ("table", "paths"):
        raise UsageError(f"--print0 prints paths, so it can't go with --format {form}.")
    filters = Filters(
        yaw=yaw, pitch=pitch, roll=roll, max_uncertainty=max_uncertainty, min_size=min_size
    )
    narrowed = conditions(filters)  # first, so that a mistyped range is named even with no index
    with Index(db) as index:
        if form == "paths" or print0:
            count = write_paths(index.paths(**filters, limit=limit), print0)
        else:
            count = FACE_WRITERS[form](index.query(**filters, limit=limit))
        if not count and limit != 0:
            say("No face matches." if narrowed else "The index holds no face.")
            if narrowed and "triangle" in index.methods():
                say(
                    "The triangle method stores no pitch, no uncertainty and no yaw much past 30°. "
                    "For those, scan again with --method net."
                )
