"""Lists and tables in plain text, which may hold users' labels in any script."""

import unicodedata
from collections.abc import Sequence

_MOST_LISTED = 6


def listed(names: Sequence[object]) -> str:
    """The first few labels or names, for a message."""
    shown = ", ".join(map(repr, names[:_MOST_LISTED]))
    return shown if len(names) <= _MOST_LISTED else f"{shown} and {len(names) - _MOST_LISTED} more"


def _visible(text: str) -> str:
    return "".join(repr(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)


def _width(text: str) -> int:
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


def text_table(rows: list[list[str]]) -> str:
    """The first column aligned left and the others right. Control characters are spelt out."""
    rows = [list(map(_visible, row)) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        pads = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [row[0] + pads[0], *(pad + cell for pad, cell in zip(pads[1:], row[1:], strict=True))]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)
