"""Recipes, photos and faces."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "recipes",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("method", "models", "settings")),
        sa.UniqueConstraint("method", "models", "settings"),
    )
    op.create_table(
        "photos",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("path", sa.LargeBinary, nullable=False, unique=True),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("size", "modified_ns")),
        sa.Column("recipe_id", sa.Integer, sa.ForeignKey("recipes.id"), nullable=False),
        *(sa.Column(name, sa.Integer) for name in ("width", "height")),
        sa.Column("problem", sa.Text),
        sa.Column("retry", sa.Boolean, nullable=False),
    )
    photo = sa.ForeignKey("photos.id", ondelete="CASCADE")
    op.create_table(
        "faces",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("photo_id", sa.Integer, photo, nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in "xywh"),
        *(sa.Column(name, sa.Double) for name in ("yaw", "pitch", "roll", "uncertainty")),
        sa.Column("score", sa.Double, nullable=False),
        sa.Column("points", sa.JSON),
    )
    op.create_index("ix_faces_photo_id", "faces", ["photo_id"])
    op.create_index("ix_faces_yaw", "faces", ["yaw"])
