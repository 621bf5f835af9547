"""Reads a CSV file of labels, as people and spreadsheets write one."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import UnreadablePhotoError, UsageError
from indexer.media.decode import read_photo
from indexer.media.photo import Photo


@dataclass(frozen=True)
class LabelRow:
    path: Path  # of the photo; a relative one starts from the CSV's folder
    cells: dict[str, str]
    origin: str  # the file and line, for messages

    def numbers(self, columns: Sequence[str], optional: bool = False) -> list[float]:
        """The columns' numbers. An optional group that is wholly empty gives NaN for each."""
        if optional and not any(self.cells.get(column) for column in columns):
            return [math.nan] * len(columns)
        return [self._number(column, self.cells.get(column, "")) for column in columns]

    def _number(self, column: str, cell: str) -> float:
        if re.fullmatch(r"[1-9]\d?,\d{3}", cell):
            raise UsageError(
                f"{self.origin}: in {column}, the comma of {cell} may mark decimals or thousands. "
                f"Write {cell.replace(',', '.')} or {cell.replace(',', '')}."
            )
        try:
            if math.isfinite(
                number := float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
            ):
                return number
        except ValueError:
            pass
        raise UsageError(f"{self.origin}: {column} must be a number, not {cell!r}.")


def read_rows(file: Path, required: Sequence[str]) -> list[LabelRow]:
    """The rows under the header, which must name `path` and the required columns."""
    if file.is_dir():
        raise UsageError(f"{file} is a folder. Give a CSV file.")
    try:
        rows = list(_rows(file, file.read_text("utf-8-sig"), ["path", *required]))
    except (UnicodeDecodeError, csv.Error) as error:
        raise UsageError(f"{file} is not a CSV file in UTF-8. Save it as that. ({error})") from None
    if not rows:
        raise UsageError(f"{file} has no rows under its header.")
    return rows


def labelled_photo(path: Path, origin: str) -> Photo:
    try:
        return read_photo(path)
    except UnreadablePhotoError as error:
        raise UsageError(f"{origin}: {error}") from None


def _rows(file: Path, text: str, required: list[str]) -> Iterator[LabelRow]:
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        # Titles and notes may stand above the header.
        header = next((row for row in reader if set(required) <= set(_names(row))), None)
        if header is None:
            continue
        names = _names(header)
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise UsageError(f"{file} has two columns named {twice[0]}.")
        for row in reader:
            origin, cells = f"{file}, line {reader.line_num}", [cell.strip() for cell in row]
            if any(cells[len(names) :]):
                raise UsageError(
                    f"{origin}, has more cells than the header. "
                    f"Put quotes around a cell that holds {delimiter!r}."
                )
            if any(cells) and row != header:
                named = dict(zip(names, cells, strict=False))
                if not named.get("path"):
                    raise UsageError(f"{origin}: the path is empty.")
                yield LabelRow(file.parent / named["path"], named, origin)
        return
    raise UsageError(f"{file} needs a header row with these columns: {', '.join(required)}")


def _names(header: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in header]
