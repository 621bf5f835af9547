"""Alembic's entry point. `indexer.index.database` runs it, inside a transaction of its own.

Nothing in this folder imports `indexer`: a revision must do the same whatever the code becomes.
"""

from alembic import context
from sqlalchemy import MetaData

NAMES = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_name)s",
}

context.configure(
    context.config.attributes["connection"],
    target_metadata=MetaData(naming_convention=NAMES),
    version_table="indexer_version",
)
context.run_migrations()
