"""`indexer inspect`"""

from pathlib import Path
from typing import Annotated

import typer

from indexer.analysis.settings import DEFAULT_METHOD, Settings
from indexer.cli.options import MethodOption, MinFace, Models, ShapeFile
from indexer.cli.terminal import counted, say
from indexer.errors import UsageError


def inspect(
    image: Annotated[Path, typer.Argument(metavar="IMAGE", help="One photo.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .png or .jpg. Default: NAME-inspect.png, here."),
    ] = None,
    method: MethodOption = DEFAULT_METHOD,
    min_face: MinFace = None,
    models: Models = None,
    shape_model: ShapeFile = None,
) -> None:
    """Draw each stage of one photo's analysis.

    Example: indexer inspect portrait.jpg --out stages.png
    """
    from indexer.analysis.analyzer import examine_file
    from indexer.drawing.picture import caption, draw_picture, qualities
    from indexer.drawing.saving import save_picture
    from indexer.media.decode import read_photo

    if not image.is_file():
        raise UsageError(f"{image} does not exist, or is not a file.")
    readings = examine_file(Settings.choose(method, min_face, models, shape_model), image).readings
    out = out or Path(f"{image.stem}-inspect.png")
    save_picture(draw_picture(read_photo(image), readings), out)
    for number, reading in enumerate(readings, 1):
        face = reading.face
        print(f"face {number}: {face.w} x {face.h} at {face.x}, {face.y}: {caption(reading)}")
        print(f"  {qualities(face)}")
    say(f"{counted(len(readings), 'face')}. Wrote {out}")
