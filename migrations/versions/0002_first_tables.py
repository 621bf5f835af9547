"""Recipes, photos, faces, roots and unreachable paths."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = None

QUATERNION = ("qw", "qx", "qy", "qz")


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
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("size", "stamp")),
        sa.Column("recipe_id", sa.Integer, sa.ForeignKey("recipes.id"), nullable=False),
        *(sa.Column(name, sa.Integer) for name in ("width", "height", "face_count")),
        sa.Column("problem", sa.Text),
        sa.Column("retry", sa.Boolean, nullable=False),
        sa.Column("digest", sa.LargeBinary),
        sa.Column("missing", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    for name in ("size", "digest"):
        op.create_index(f"ix_photos_{name}", "photos", [name])
    missing = sa.column("missing") == sa.true()
    op.create_index(
        "ix_photos_missing", "photos", ["path"], sqlite_where=missing, postgresql_where=missing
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
        sa.Column("cell", sa.Integer),
        *(sa.Column(name, sa.Double) for name in ("residual", *QUATERNION)),
    )
    op.create_index("ix_faces_photo_id", "faces", ["photo_id"])
    op.create_index("ix_faces_pose", "faces", ["cell", "roll", "yaw", "pitch", *QUATERNION])
    op.create_table(
        "roots",
        sa.Column("path", sa.LargeBinary, primary_key=True),
        sa.Column("mount", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "unreachable",
        sa.Column("path", sa.LargeBinary, nullable=False),
        sa.Column("problem", sa.Text, nullable=False),
    )
