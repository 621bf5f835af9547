"""`indexer export`"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from indexer.cli.choosing import advise, report_sample, with_example_read
from indexer.cli.filters import Group, with_groups
from indexer.cli.options import Db, Match, Seed
from indexer.cli.terminal import counted, say
from indexer.errors import IndexerError, UsageError
from indexer.records import IndexedFace, IndexedPhoto


@with_groups
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.")],
    filters: Group,
    order: Group,
    kind: Annotated[
        Literal["crops", "copies", "links"],
        typer.Option("--as", help="A crop of each face, or each whole photo."),
    ] = "crops",
    size: Annotated[
        int | None, typer.Option(metavar="PX", help="A crop's side. Default: as in the photo.")
    ] = None,
    margin: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Around a crop's face, in its sides. Default: 0.3."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Only an even sample of this many faces.")
    ] = None,
    match: Match = None,
    seed: Seed = 0,
    db: Db = None,
) -> None:
    """Write the chosen faces to a folder, with a manifest. Nothing is overwritten.

    Example: indexer export profiles --pose profile --size 256
    """
    from tqdm import tqdm

    from indexer.index.filters import Selection
    from indexer.media.crops import MARGIN
    from indexer.retrieval import exporting
    from indexer.retrieval.api import Index

    if sample and any(given is not None for given in order.values()):
        raise UsageError("--sample chooses its own faces: drop --like, --near, --sort and --limit.")
    if (match or seed) and not sample:
        raise UsageError("--match and --seed shape a sample, so they need --sample N.")
    Selection.of(filters)  # first, so that a mistake is named even with no index
    with Index(db) as index:
        order = with_example_read(index, filters, order)
        chosen: Iterable[IndexedFace | IndexedPhoto]
        if sample:
            chosen = index.sample(sample, seed=seed, match=match, **filters)
            report_sample(index, chosen, sample, filters)
        else:
            chosen = index.rows(by_photo=kind != "crops", **filters, **order)
        shown: Iterable[Any] = tqdm(chosen, "Exporting", leave=False, disable=None)
        margin = MARGIN if margin is None else margin
        done = exporting.export(shown, folder, kind=kind, size=size, margin=margin)
        if not sample:
            advise(index, done.manifest is not None, filters, order)
    for problem in done.problems:
        say(f"Left out {problem.path}: {problem.cause}")
    if done.problems and not done.files:
        raise IndexerError("None of the photos could be read.")
    if done.manifest:
        say(f"{counted(done.files, 'file')} written, and listed in {done.manifest}")
