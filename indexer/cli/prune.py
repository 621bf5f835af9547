"""`indexer prune`"""

from typing import Annotated

import typer

from indexer.cli.options import Db
from indexer.cli.terminal import counted, say


def prune(
    force: Annotated[
        bool,
        typer.Option("--force", help="Also those in a folder that is absent, empty or unreadable."),
    ] = False,
    db: Db = None,
) -> None:
    """Delete the index's rows for photos that are gone. No file is touched.

    Example: indexer prune
    """
    from indexer.scanning import pruning

    pruned = pruning.prune(db, force=force)
    for folder in pruned.away:
        say(
            f"{folder.path} {folder.cause}, so its photos were kept: its drive may be away. "
            "If they are gone for good, add --force."
        )
    say(f"{counted(pruned.photos, 'missing photo')} deleted from the index")
