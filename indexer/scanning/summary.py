"""What a scan did."""

from dataclasses import dataclass, field

from indexer.records import Problem


@dataclass
class Summary:
    photos: int = 0  # analysed by this scan
    faces: int = 0  # in those photos
    faces_with_angle: int = 0
    recognised: int = 0  # moved, renamed, copied or touched: known by their content
    skipped: int = 0  # unchanged since an earlier scan
    missing: int = 0  # found by this scan to be gone
    unsupported: int = 0  # RAW and video files
    problems: list[Problem] = field(default_factory=list)
    away: list[Problem] = field(default_factory=list)  # folders under which nothing was changed
    seconds: float = 0.0

    @property
    def unreadable(self) -> int:
        return len(self.problems)
