"""Numbers by name: a confusion matrix, a search's grid, and one row's explanation."""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from .. import SVCCV
from .._types import Array, Data
from ..metrics import ConfusionReport
from ..metrics._confusion import count_classes, normalized
from ..metrics._report import format_count
from ._axes import AS_TYPED, GUIDE, name_ticks, prepare

# Past these many rows or columns, cells are too small for their numbers, and then for their names.
_MOST_NUMBERED = 15
_MOST_NAMED = 50
# Names of this many characters in all fit along the bottom unturned.
_UPRIGHT_CHARACTERS = 50
_TERM_WIDTH = 40


def _heat_map(
    ax: Axes,
    shades: Array,
    rows: list[Any],
    columns: list[Any],
    text: Callable[[int, int], str],
    **style: Any,
) -> Any:
    image: Any = ax.imshow(shades, cmap="Blues", interpolation="nearest", **style)
    if max(shades.shape) <= _MOST_NAMED:
        crowded = len(columns) * max(len(str(name)) for name in columns) > _UPRIGHT_CHARACTERS
        turn = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
        name_ticks(ax.xaxis, columns, **turn)
        name_ticks(ax.yaxis, rows)
    if max(shades.shape) <= _MOST_NUMBERED:
        size = "medium" if len(columns) <= 6 else "x-small"
        for (i, j), shade in np.ndenumerate(shades):
            colour = "white" if shade == shade and image.norm(shade) > 0.6 else "black"
            ax.text(j, i, text(i, j), ha="center", va="center", color=colour, fontsize=size)
    return image


def confusion(
    y_true: Data,
    y_pred: Data = None,
    *,
    labels: Data = None,
    sample_weight: Data = None,
    normalize: str = "true",
    ax: Axes | None = None,
) -> Axes:
    """Draw a confusion matrix. Each cell shows its count, and is shaded by its share of the true class.

    Parameters
    ----------
    y_true, y_pred, labels, sample_weight
        As for ``metrics.confusion_matrix``. ``y_true`` alone may be a ``metrics.confusion_report``.
    normalize : {"true", "pred", "all"}
        What the shares are of: each row, each column or the whole.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    if isinstance(y_true, ConfusionReport):
        matrix, names = y_true.matrix, y_true.labels
    else:
        matrix, names = count_classes(y_true, y_pred, labels, sample_weight)
    shares = normalized(matrix, normalize)

    def text(i: int, j: int) -> str:
        share = f"\n{shares[i, j]:.1%}" if matrix[i, j] > 0 and len(names) <= 6 else ""
        return format_count(matrix[i, j]) + share

    ax = prepare(ax, "Predicted class", "True class")
    _heat_map(ax, shares, names, names, text, vmin=0, vmax=1)
    return ax


def _three_figures(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def cv_scores(model: SVCCV, *, ax: Axes | None = None) -> Axes:
    """Draw the mean held-out score of each C and gamma that a search tried, with its choice outlined.

    Parameters
    ----------
    model : SVCCV
        Fitted.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    scores = np.ma.masked_invalid(model.cv_scores_).mean(axis=2).filled(np.nan)
    cs, gammas = model.Cs_, model.gammas_
    has_gamma = model.kernel not in ("linear", "precomputed") and not callable(model.kernel)
    ax = prepare(ax, "gamma" if has_gamma else "", "C")
    rows, columns = (
        list(map(_three_figures, cs)),
        [_three_figures(gamma) if has_gamma else "" for gamma in gammas],
    )
    image = _heat_map(
        ax, scores, rows, columns, lambda i, j: f"{scores[i, j]:.3f}", origin="lower", aspect="auto"
    )
    ax.figure.colorbar(image, ax=ax).set_label(f"Mean held-out {model.scoring}", **AS_TYPED)
    row, column = (cs == model.C_).argmax(), (gammas == model.gamma_).argmax() if has_gamma else 0
    corner = float(column - 0.5), float(row - 0.5)
    ax.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor="C1", linewidth=2.5, clip_on=False, zorder=3))
    return ax


def explanation(source: Any, X: Data = None, *, row: int = 0, most: int = 10, ax: Axes | None = None) -> Axes:
    """Draw why one row got its class: a bar for each term of its log-odds.

    Parameters
    ----------
    source : result of a discriminant's ``explain``, or the discriminant itself
    X : array of shape (n, p), optional
        The rows to explain, if ``source`` is a model.
    row : int
        Which of the explained rows to draw.
    most : int
        The most terms to draw by name. Strongly correlated features share a bar, and so do all the rest.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    explained = source if X is None else source.explain(X)
    if not hasattr(explained, "terms"):
        raise TypeError("Pass model.explain(X), or a discriminant and X.")
    names, values = zip(*explained.terms(row, most), strict=True)
    favoured, rival = explained.favoured[row], explained.rival[row]
    ax = prepare(
        ax, f"\N{LEFTWARDS ARROW} for {rival}      log-odds      for {favoured} \N{RIGHTWARDS ARROW}", ""
    )
    colours = ["C1" if value > 0 else "C0" for value in values[:-1]] + ["0.6"]
    # A prior of 0 makes the baseline infinite. Its bar is drawn a little longer than any other.
    longest = max((abs(value) for value in values if np.isfinite(value)), default=0) or 1
    lengths = np.nan_to_num(values, posinf=1.2 * longest, neginf=-1.2 * longest)
    bars = ax.barh(range(len(values)), lengths, color=colours)
    ax.bar_label(bars, [f"{value:+.2f}" for value in values], padding=3, fontsize="small")
    name_ticks(ax.yaxis, (textwrap.fill(name, _TERM_WIDTH) for name in names))
    ax.axvline(0, **GUIDE)
    reach = 1.4 * abs(lengths).max() or 1
    ax.set(xlim=(-reach, reach), ylim=(len(values) - 0.4, -0.6))
    log_odds = explained.log_odds[row]
    winner, loser = (favoured, rival) if log_odds >= 0 else (rival, favoured)
    ax.set_title(f"Log-odds {abs(log_odds):.2f} for {winner} against {loser}", **AS_TYPED)
    return ax
