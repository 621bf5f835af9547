"""What a file's or a folder's name says of it. Every name here is in lower case."""

import os

PHOTO_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jif", ".jfif", ".mpo", ".png", ".apng", ".webp", ".tif", ".tiff"),
    *(".bmp", ".dib", ".gif", ".avif", ".heic", ".heif", ".hif"),
    *(".jp2", ".pgm", ".ppm"),
)
# RAW and video files: not read, but their owner should hear of that.
UNSUPPORTED_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".gpr", ".iiq", ".kdc"),
    *(".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl"),
    *(".sr2", ".srf", ".srw", ".x3f", ".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov"),
    *(".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv"),
)
# Thumbnails, bins and snapshots, besides every name that starts with a dot.
CLUTTER = {
    *("@eadir", "@recycle", "@recently-snapshot", "#recycle", "#snapshot", "$recycle.bin"),
    *("__macosx", "lost+found", "network trash folder", "recycler", "system volume information"),
}
PREVIEW_FOLDERS = (".lrdata", ".photoslibrary/resources")  # Lightroom's, and Apple Photos'


def is_skipped(path: str) -> bool:
    """Whether a walk passes over this file or folder, for being hidden or clutter."""
    name = os.path.basename(path := path.lower())
    return name.startswith(".") or name in CLUTTER or path.endswith(PREVIEW_FOLDERS)


def is_listed_as_photo(path: str) -> bool:
    """Whether a walk of this file's folder takes it for a photo."""
    return path.lower().endswith(PHOTO_SUFFIXES) and not is_skipped(path)
