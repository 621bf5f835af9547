"""Alembic's entry point. `indexer.index.database` runs it, inside a transaction of its own."""

from alembic import context

from indexer.index.schema import VERSION_TABLE, metadata

context.configure(
    context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
)
context.run_migrations()
