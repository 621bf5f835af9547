"""`indexer sample`"""

from typing import Annotated

import typer

from indexer.cli.choosing import report_sample
from indexer.cli.filters import Group, with_groups
from indexer.cli.formats import ROW_WRITERS, chosen_format, write_paths
from indexer.cli.options import Db, FormatOption, Match, Print0, Seed
from indexer.retrieval.rows import row_of


@with_groups
def sample(
    count: Annotated[int, typer.Argument(metavar="N", min=1, help="How many faces.")],
    filters: Group,
    match: Match = None,
    seed: Seed = 0,
    form: FormatOption = "table",
    print0: Print0 = False,
    db: Db = None,
) -> None:
    """Draw the better faces, with no repeats, evenly over the poses that the index holds.

    Example: indexer sample 1000 --min-size 100 --format csv
    """
    from indexer.retrieval.api import Index

    form = chosen_format(form, print0)
    with Index(db) as index:
        drawn = index.sample(count, seed=seed, match=match, **filters)
        if form == "paths":
            write_paths(dict.fromkeys(face.path for face in drawn), print0)
        else:
            ROW_WRITERS[form](map(row_of, drawn))
        report_sample(index, drawn, count, filters)
