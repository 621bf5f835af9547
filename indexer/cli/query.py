"""`indexer query`"""

from indexer.cli.choosing import advise, with_example_read
from indexer.cli.filters import Group, with_groups
from indexer.cli.formats import ROW_WRITERS, chosen_format, keys_to_show, write_paths, write_table
from indexer.cli.options import Db, FormatOption, Print0
from indexer.retrieval.rows import row_of


@with_groups
def query(
    filters: Group,
    order: Group,
    form: FormatOption = "table",
    print0: Print0 = False,
    db: Db = None,
) -> None:
    """List faces by their angles, or by nearness to an example.

    Angles are in degrees. A range includes both ends, and either may be left out.

    Example: indexer query --yaw -15..15 --format paths
    """
    from indexer.index.filters import Selection
    from indexer.retrieval.api import Index

    form = chosen_format(form, print0)
    # First, so that a mistake is named even with no index.
    no_angles_to_show = Selection.of(filters).only_faceless
    with Index(db) as index:
        order = with_example_read(index, filters, order)
        if form == "paths" or (form == "table" and no_angles_to_show):
            count = write_paths(index.paths(**filters, **order), print0)
        elif form == "table":
            rows = map(row_of, index.rows(**filters, **order))
            count = write_table(rows, keys_to_show(filters, order["sort"]))
        else:
            count = ROW_WRITERS[form](map(row_of, index.rows(**filters, **order)))
        advise(index, count, filters, order)
