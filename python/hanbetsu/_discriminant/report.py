"""Reports that read well in a terminal and in a notebook. Users' names stay text in both."""

import html
from typing import NamedTuple

from .._text import text_table


class Section(NamedTuple):
    """A line of text, then a table whose first row is its head."""

    text: str
    table: list[list[str]] | None = None


def _html_table(table: list[list[str]]) -> str:
    def row(cells: list[str], tag: str) -> str:
        first, *rest = map(html.escape, cells)
        others = "".join(f"<{tag}>{cell}</{tag}>" for cell in rest)
        return f'<tr><{tag} style="text-align: left">{first}</{tag}>{others}</tr>'

    body = "".join(row(cells, "td") for cells in table[1:])
    return f"<table><thead>{row(table[0], 'th')}</thead><tbody>{body}</tbody></table>"


class Report:
    """A subclass has ``_sections``."""

    def _sections(self) -> list[Section]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(
            text_table([[text]]) + ("\n" + text_table(table) if table else "")
            for text, table in self._sections()
        )

    def _repr_html_(self) -> str:
        parts = (
            f"<p>{html.escape(text)}</p>{_html_table(table) if table else ''}"
            for text, table in self._sections()
        )
        # The classes keep MathJax from reading dollar signs in a name as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
