"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from indexer.analysis.settings import Method

Db = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|URL",
        help="The index. Default: $INDEXER_DB, then a file in your data folder.",
    ),
]
MethodOption = Annotated[Method, typer.Option(help="How angles are read.")]
Workers = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Processes. Default: one a core.")
]
MinFace = Annotated[
    float | None,
    typer.Option(
        metavar="PX",
        help="The longer side of the smallest face wanted. "
        "Default: 24 in a small photo, 36 in a large one, and more past 24 megapixels.",
    ),
]
Models = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A folder of your own model files, used in place of ours."),
]
ShapeFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="For pso: a Basel Face Model, used in place of our shape."),
]
Format = Literal["table", "paths", "json", "jsonl", "csv"]
FormatOption = Annotated[
    Format, typer.Option("--format", help="One row a face; paths gives one a photo.")
]
Print0 = Annotated[
    bool, typer.Option("--print0", help="Print paths that end in NUL, for xargs -0.")
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="The same seed draws the same faces.")]
Match = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Follow the spread of poses in these photos.")
]
