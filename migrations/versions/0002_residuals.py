"""The shape fit's residual."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("faces", sa.Column("residual", sa.Double))
