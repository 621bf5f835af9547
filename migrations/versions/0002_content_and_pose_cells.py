"""Digests, missing photos, scanned roots, residuals, and the pose index."""

import sqlalchemy as sa
from alembic import op

from indexer.index.cells import search_columns

revision = "0002"
down_revision = "0001"

QUATERNION = ("qw", "qx", "qy", "qz")


def upgrade() -> None:
    op.execute("ALTER TABLE photos RENAME COLUMN modified_ns TO stamp")
    op.add_column("photos", sa.Column("digest", sa.LargeBinary))
    op.add_column(
        "photos", sa.Column("missing", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("photos", sa.Column("face_count", sa.Integer))
    op.execute(
        "UPDATE photos SET face_count = (SELECT count(*) FROM faces WHERE photo_id = photos.id) "
        "WHERE width IS NOT NULL"
    )
    for name in ("size", "digest"):
        op.create_index(f"ix_photos_{name}", "photos", [name])
    missing = sa.column("missing") == sa.true()
    op.create_index(
        "ix_photos_missing", "photos", ["path"], sqlite_where=missing, postgresql_where=missing
    )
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

    op.add_column("faces", sa.Column("residual", sa.Double))
    op.add_column("faces", sa.Column("cell", sa.Integer))
    for name in QUATERNION:
        op.add_column("faces", sa.Column(name, sa.Double))
    _file_faces()
    op.drop_index("ix_faces_yaw")
    op.create_index("ix_faces_pose", "faces", ["cell", "roll", "yaw", "pitch", *QUATERNION])


def _file_faces() -> None:
    read = sa.text("SELECT id, yaw, pitch, roll FROM faces WHERE id > :id ORDER BY id LIMIT 10000")
    changes = ", ".join(f"{name} = :{name}" for name in ("cell", *QUATERNION))
    write = sa.text(f"UPDATE faces SET {changes} WHERE id = :id")
    connection, last = op.get_bind(), 0
    while rows := connection.execute(read, {"id": last}).all():
        connection.execute(write, [search_columns(*angles) | {"id": n} for n, *angles in rows])
        last = rows[-1].id
