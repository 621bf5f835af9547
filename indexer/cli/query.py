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
    from indexer.index.queries import Index
    from indexer.index.ranges import bounds

    if print0 and form not in ("table", "paths"):
        raise UsageError(f"--print0 prints paths, so it can't go with --format {form}.")
    # Read first, so that a mistyped range is named even where there is no index yet.
    typed = {"yaw": yaw, "pitch": pitch, "roll": roll}
    ranges = {angle: bounds(angle, text) for angle, text in typed.items() if text is not None}
    with Index(db) as index:
        if form == "paths" or print0:
            count = write_paths(index.paths(**ranges, limit=limit), print0)
        else:
            count = FACE_WRITERS[form](index.query(**ranges, limit=limit))
    if count or limit == 0:
        return
    say("No face matches." if ranges else "The index holds no face.")
    if pitch is not None:
        say("The triangle method stores no pitch, so leave out --pitch.")
    elif yaw is not None and (ranges["yaw"][0] >= 30 or ranges["yaw"][1] <= -30):
        say("The triangle method reads yaw to about 30°. Faces turned further have no angle.")
