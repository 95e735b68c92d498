"""What the plots share: a place to draw, and users' text kept from being read as mathematics."""

from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis

AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "zorder": 1}


def prepare(ax: Axes | None, x_title: str, y_title: str) -> Axes:
    """``ax``, or the Axes of a new figure, with its axes titled."""
    if ax is None:
        _, ax = pyplot.subplots(layout="constrained")
    ax.set_xlabel(x_title, **AS_TYPED)
    ax.set_ylabel(y_title, **AS_TYPED)
    return ax


def name_ticks(axis: Axis, names: Iterable[object], **style: Any) -> None:
    """Put the names at 0, 1, 2 and so on."""
    texts = list(map(str, names))
    axis.set_ticks(range(len(texts)), texts, **AS_TYPED, **style)


def extend_legend(ax: Axes, entries: Sequence[tuple[Artist, object]], place: Any = "best") -> None:
    """Add to the Axes' legend, so that several calls can share one picture."""
    old = ax.get_legend()
    earlier = (
        [] if old is None else zip(old.legend_handles, (text.get_text() for text in old.texts), strict=True)
    )
    if not entries:
        return
    handles, names = zip(*earlier, *entries, strict=True)
    # The names go in afterwards, since matplotlib hides those that start with an underscore.
    legend = ax.legend(handles, [" "] * len(names), loc=place, fontsize="small")
    for text, name in zip(legend.texts, names, strict=True):
        text.set(text=str(name), **AS_TYPED)
