"""The SQL for `distinct`: of each set of look-alikes, the best that passes; and one copy of it.

The subqueries name their tables again, which hides the outer ones. So the conditions of a
selection can be asked of another photo just as they are.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, exists, func, select

from indexer.index.schema import files, look_alikes, media

Conditions = Sequence[ColumnElement[bool]]


def is_best(media_id: ColumnElement[int], passes: Conditions) -> ColumnElement[bool]:
    """Whether no better look-alike of a content meets these conditions on `media`."""
    own, better = look_alikes.alias(), look_alikes.alias()
    it_passes = exists().where(media.c.id == better.c.media_id, *passes).correlate(better)
    # From the next better one up, so that a large set's photos don't each pass over the same ones.
    rival = (
        select(better.c.media_id)
        .where(better.c.set_id == own.c.set_id, better.c.rank < own.c.rank, it_passes)
        .order_by(better.c.rank.desc())
        .limit(1)
        .correlate(own)
    )
    found = select(rival.scalar_subquery()).where(own.c.media_id == media_id, own.c.rank > 0)
    return found.correlate_except(own).scalar_subquery().is_(None)


def is_first_copy(passes: Conditions) -> ColumnElement[bool]:
    """Whether a file was indexed before every other copy that meets these conditions on `files`."""
    copies = select(files.c.id).where(files.c.media_id == media.c.id, *passes).correlate(media)
    first = copies.order_by(files.c.id).limit(1).scalar_subquery()
    only = (media.c.file_count == 1) & ~files.c.missing
    return only | (files.c.id == func.coalesce(first, files.c.id))  # a file may have no content
