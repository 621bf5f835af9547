"""Splits photos into files and media; adds drives, links, upright angles, qualities and dates."""

import json
import math
import os
from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# The columns that rows of revision 0002 have no value for, and that start as null.
ADDED: dict[str, dict[str, Any]] = {
    "media": {"largest_face": sa.Integer},
    "files": {
        "modified": sa.BigInteger,
        "spot_digest": sa.LargeBinary,
        "unverified_since": sa.BigInteger,
        "metadata_stamp": sa.BigInteger,
        "taken": sa.Text,
    },
    "faces": dict.fromkeys(("sharpness", "occlusion", "eyes_open", "quality"), sa.Double),
    "roots": {"options": sa.Text, "volume": sa.Text, "inode": sa.Text},
}
ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
UPRIGHT = ("upright_yaw", "upright_pitch", "upright_roll")
ANGLES = ("yaw", "pitch", "roll")
QUATERNION = ("qw", "qx", "qy", "qz")
FACE_VALUES = (*"xywh", *ANGLES, "uncertainty", "score", "residual", "points", "cell", *QUATERNION)


def upgrade() -> None:
    on_postgres = op.get_bind().dialect.name == "postgresql"
    op.drop_index("ix_faces_pose")
    op.rename_table("faces", "old_faces")
    if on_postgres:  # there, a table keeps its key's name when it is renamed
        op.drop_constraint("pk_faces", "old_faces")
    _create_tables()
    _copy_rows()
    _go_on_from_the_last_id("faces", "old_faces", on_postgres)
    _go_on_from_the_last_id("files", "photos", on_postgres)
    _go_on_from_the_last_id("media", "photos", on_postgres)
    _right_faces()
    _remember_options()
    op.drop_table("old_faces")
    op.drop_table("photos")
    _create_indexes()
    op.execute("""
        UPDATE media SET largest_face = (
            SELECT max(CASE WHEN w > h THEN w ELSE h END) FROM faces WHERE media_id = media.id
        )
    """)
    if on_postgres:
        op.execute("ANALYZE media, files, faces")


def _added(table: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name, kind in ADDED[table].items()]


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:  # noqa: ANN401
    return [sa.Column(name, kind, nullable=False) for name in names]


def _media_key() -> sa.Column[Any]:
    media = sa.ForeignKey("media.id", ondelete="CASCADE")
    return sa.Column("media_id", ID, media, primary_key=True, autoincrement=False)


def _create_tables() -> None:
    op.create_table(
        "media",
        sa.Column("id", ID, primary_key=True),
        sa.Column("digest", sa.LargeBinary),
        sa.Column("recipe_id", sa.Integer, sa.ForeignKey("recipes.id"), nullable=False),
        *_required(sa.Integer, "decoder_version", "file_count"),
        sa.Column("problem", sa.Text),
        *(sa.Column(name, sa.Integer) for name in ("width", "height", "face_count")),
        *_added("media"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "files",
        sa.Column("id", ID, primary_key=True),
        sa.Column("path", sa.LargeBinary, nullable=False, unique=True),
        sa.Column("media_id", ID, sa.ForeignKey("media.id")),
        *_required(sa.Boolean, "missing", "other_drive"),
        sa.Column("problem", sa.Text),
        *_required(sa.BigInteger, "size", "stamp"),
        *_added("files"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "faces",
        sa.Column("id", ID, primary_key=True),
        sa.Column("media_id", ID, sa.ForeignKey("media.id", ondelete="CASCADE"), nullable=False),
        *(sa.Column(name, sa.Integer) for name in ("cell", "upright_cell")),
        *(sa.Column(name, sa.Double) for name in UPRIGHT),
        *_required(sa.Integer, *"xywh"),
        *(sa.Column(name, sa.Double) for name in (*ANGLES, "uncertainty")),
        *_required(sa.Double, "score"),
        sa.Column("residual", sa.Double),
        sa.Column("points", sa.JSON),
        *_added("faces"),
        *(sa.Column(name, sa.Double) for name in QUATERNION),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "look_alikes",
        _media_key(),
        *_required(sa.LargeBinary, "hashes"),
        sa.Column("set_id", ID),
        sa.Column("rank", sa.Integer),
    )
    op.create_table("signatures", _media_key(), *_required(sa.LargeBinary, "pictures"))
    op.create_table(
        "links",
        *_required(sa.LargeBinary, "path", "target", "inside_from", "inside_to"),
        *_required(sa.Boolean, "removed", "other_drive"),
    )
    assumed = sa.Column("assumed_named", sa.Boolean, nullable=False, server_default=sa.true())
    for column in (*_added("roots"), assumed):
        op.add_column("roots", column)


def _copy_rows() -> None:
    """Copies with one recipe become one content, which takes the id and the faces of the first.

    A fault that may pass is the file's, and any other the content's. Too little memory was taken
    for damage, so the decoder's version is 0, which has the damaged files tried once more.
    """
    op.execute("""
        INSERT INTO media (
            id, digest, recipe_id, decoder_version, file_count, problem, width, height, face_count
        )
        SELECT min(id), digest, recipe_id, 0, count(CASE WHEN NOT missing THEN 1 END),
            max(CASE WHEN NOT retry THEN problem END), max(width), max(height), max(face_count)
        FROM photos WHERE width IS NOT NULL OR NOT retry
        GROUP BY digest, recipe_id, CASE WHEN digest IS NULL THEN id END
    """)
    op.execute("""
        INSERT INTO files (id, path, media_id, missing, other_drive, problem, size, stamp)
        SELECT id, path,
            CASE WHEN width IS NOT NULL OR NOT retry THEN min(id) OVER (
                PARTITION BY digest, recipe_id, CASE WHEN digest IS NULL THEN id END
            ) END,
            missing, false, CASE WHEN retry THEN problem END, size, stamp
        FROM photos ORDER BY id
    """)
    values = ", ".join(FACE_VALUES)
    op.execute(f"""
        INSERT INTO faces (id, media_id, {values}) SELECT id, photo_id, {values} FROM old_faces
        WHERE EXISTS (SELECT 1 FROM media WHERE media.id = old_faces.photo_id) ORDER BY id
    """)


def _go_on_from_the_last_id(table: str, old_table: str, on_postgres: bool) -> None:
    last = f"(SELECT coalesce(max(id), 0) FROM {old_table})"
    if on_postgres:
        op.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), {last} + 1, false)")
    else:
        op.execute(f"DELETE FROM sqlite_sequence WHERE name = '{table}'")
        op.execute(f"INSERT INTO sqlite_sequence VALUES ('{table}', {last})")


def _right_faces() -> None:
    """Give each face that a quarter turn rights its angles after that turn."""
    read = sa.text("""
        SELECT id, qw, qx, qy, qz FROM faces
        WHERE id > :id AND abs(qz) > 0.41 * abs(qw) ORDER BY id LIMIT 10000
    """)  # just under the tangent of half of 45°
    changes = ", ".join(f"{name} = :{name}" for name in (*UPRIGHT, "upright_cell"))
    write = sa.text(f"UPDATE faces SET {changes} WHERE id = :id")
    connection, last = op.get_bind(), 0
    while rows := connection.execute(read, {"id": last}).all():
        if turned := [values | {"id": n} for n, *turn in rows if (values := _upright(*turn))]:
            connection.execute(write, turned)
        last = rows[-1].id


def _upright(w: float, x: float, y: float, z: float) -> dict[str, float]:
    if not (quarters := round(math.degrees(math.atan2(2 * w * z, w * w - z * z)) / 90)):
        return {}
    back = complex(math.cos(quarters * math.pi / 4), -math.sin(quarters * math.pi / 4))
    about_z, across = complex(w, z) * back, complex(x, y) * back
    w, x, y, z = about_z.real, across.real, across.imag, about_z.imag
    yaw = round(math.degrees(math.atan2(-x * z - w * y, 0.5 - x * x - y * y)), 1)
    pitch = round(math.degrees(math.asin(max(-1, min(2 * (y * z - w * x), 1)))), 1)
    roll = round(math.degrees(math.atan2(x * y + w * z, 0.5 - x * x - z * z)), 1)
    column, row = (math.floor(angle / 5 + 0.5) + 50 for angle in (yaw, pitch))
    return dict(zip(UPRIGHT, (yaw, pitch, roll), strict=True), upright_cell=100 * column + row)


def _remember_options() -> None:
    """Give each root the method and the minimum face that most of its photos were analysed with."""
    connection = op.get_bind()
    options = {
        row.id: json.dumps(
            {"method": row.method, "min_face": json.loads(row.settings).get("min_face")}
        )
        for row in connection.execute(sa.text("SELECT id, method, settings FROM recipes"))
    }
    roots = {bytes(path) for path in connection.scalars(sa.text("SELECT path FROM roots"))}
    votes: dict[bytes, Counter[str]] = defaultdict(Counter)
    folders: Counter[tuple[bytes, int]] = Counter()
    for path, recipe_id in connection.execute(
        sa.text("SELECT path, recipe_id FROM photos WHERE NOT missing")
    ):
        folders[os.path.dirname(bytes(path)), recipe_id] += 1
    for (folder, recipe_id), count in folders.items():
        while folder not in roots and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        votes[folder][options[recipe_id]] += count
    # A root whose photos are all in roots inside it goes by those.
    inside: dict[bytes, Counter[str]] = defaultdict(Counter)
    for folder, counts in votes.items():
        while folder != (folder := os.path.dirname(folder)):
            inside[folder].update(counts)
    write = sa.text("UPDATE roots SET options = :options WHERE path = :path")
    for root in roots:
        counts = votes.get(root) or inside.get(root) or Counter(["{}"])
        connection.execute(write, {"options": counts.most_common(1)[0][0], "path": root})


def _create_indexes() -> None:
    plain = ("media", "digest"), ("files", "media_id"), ("files", "size"), ("faces", "media_id")
    for table, column in (*plain, ("links", "path"), ("files", "taken"), ("faces", "quality")):
        op.create_index(f"ix_{table}_{column}", table, [column])
    op.create_index("ix_look_alikes_set", "look_alikes", ["set_id", "rank", "media_id"])
    op.create_index("ix_faces_pose", "faces", ["cell", "roll", "yaw", "pitch", *QUATERNION])
    for name, table, columns, where in (
        ("not_one_file", "media", ["id", "file_count"], sa.text("file_count != 1")),
        ("missing", "files", ["path"], sa.column("missing") == sa.true()),
        (
            "turned",
            "faces",
            ["upright_cell", *UPRIGHT, "cell"],
            sa.text("upright_cell IS NOT NULL"),
        ),
    ):
        op.create_index(
            f"ix_{table}_{name}", table, columns, sqlite_where=where, postgresql_where=where
        )
