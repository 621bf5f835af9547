"""The tables. A change here needs a revision in `migrations/`, and `REVISION` set to it."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    true,
)

REVISION = "0002"
VERSION_TABLE = "indexer_version"
QUATERNION = ("qw", "qx", "qy", "qz")

# Named constraints are what lets a later revision alter them on SQLite.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

recipes = Table(
    "recipes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("method", Text, nullable=False),
    Column("models", Text, nullable=False),
    Column("settings", Text, nullable=False),
    UniqueConstraint("method", "models", "settings"),
)

photos = Table(
    "photos",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("path", LargeBinary, nullable=False, unique=True),  # bytes, so that any name survives
    Column("size", BigInteger, nullable=False, index=True),
    Column("stamp", BigInteger, nullable=False),
    Column("recipe_id", ForeignKey("recipes.id"), nullable=False),
    Column("width", Integer),
    Column("height", Integer),
    Column("problem", Text),
    Column("retry", Boolean, nullable=False),
    Column("digest", LargeBinary, index=True),
    Column("missing", Boolean, nullable=False, server_default=false()),
    Column("face_count", Integer),
)
MISSING = photos.c.missing == true()
Index("ix_photos_missing", photos.c.path, sqlite_where=MISSING, postgresql_where=MISSING)

roots = Table(
    "roots",
    metadata,
    Column("path", LargeBinary, primary_key=True),
    Column("mount", LargeBinary, nullable=False),
)

unreachable = Table(
    "unreachable",
    metadata,
    Column("path", LargeBinary, nullable=False),
    Column("problem", Text, nullable=False),
)

faces = Table(
    "faces",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("photo_id", ForeignKey("photos.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("x", Integer, nullable=False),
    Column("y", Integer, nullable=False),
    Column("w", Integer, nullable=False),
    Column("h", Integer, nullable=False),
    Column("yaw", Double),
    Column("pitch", Double),
    Column("roll", Double),
    Column("uncertainty", Double),
    Column("score", Double, nullable=False),
    Column("points", JSON(none_as_null=True)),
    Column("residual", Double),
    # The angles again, in the forms by which they are searched. See `cells.py`.
    Column("cell", Integer),
    *(Column(name, Double) for name in QUATERNION),
    Index("ix_faces_pose", "cell", "roll", "yaw", "pitch", *QUATERNION),
)
