"""Rows as points: on a discriminant's canonical axes, and over a model's decision regions."""

from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse

from .. import LinearDiscriminantAnalysis
from .._input import class_numbers, encode_labels, read_table
from .._types import Array, Data, Reals
from ._axes import extend_legend, prepare

type Entries = list[tuple[Artist, object]]

_MARKERS = "os^DvP<X>"  # Nine, against ten colours, so that 90 classes all differ.
_MOST_POINTS = 5000
_MOST_IN_LEGEND = 20
_SHADE = 0.18
_MARGIN = 0.06


def _members(model: Any, y: Data, n_rows: int) -> list[Array]:
    """The rows of each of the model's classes."""
    found, codes = encode_labels(y)
    numbers = class_numbers(found, np.asarray(model.classes_))
    if len(codes) != n_rows:
        raise ValueError(f"X has {n_rows} rows and y has {len(codes)} labels. Give one label per row.")
    if -1 in numbers:
        raise ValueError(f"y holds {found.tolist()[numbers.index(-1)]!r}, which is not a class of the model.")
    classes = np.take(numbers, codes)
    return [np.flatnonzero(classes == k) for k in range(len(model.classes_))]


def _dense(table: Any) -> Reals:
    return np.asarray(table.toarray() if hasattr(table, "toarray") else table, np.float64)


def _thinned(points: Reals) -> Reals:
    return points[:: len(points) // _MOST_POINTS + 1]


def _scatter(ax: Axes, points: Reals, members: list[Array], labels: Array) -> Entries:
    size = np.clip(4000 / len(points), 6, 25)
    entries: Entries = []
    for k, (rows, label) in enumerate(zip(members, labels, strict=True)):
        # The smaller a class, the nearer the front it is drawn.
        style: dict[str, Any] = {"marker": _MARKERS[k % len(_MARKERS)], "zorder": 2 + 1 / (2 + len(rows))}
        x, y = _thinned(points[rows]).T
        entries.append((ax.scatter(x, y, size, f"C{k}", alpha=0.75, linewidths=0, **style), label))
    return entries if len(entries) <= _MOST_IN_LEGEND else []


def _ellipse(points: Reals, level: float, colour: str) -> Ellipse:
    variances, axes = np.linalg.eigh(np.cov(points.T))
    width, height = 2 * np.sqrt(-2 * np.log1p(-level) * variances.clip(0))
    angle = np.degrees(np.arctan2(axes[1, 0], axes[0, 0]))
    x, y = points.mean(axis=0)
    return Ellipse((x, y), width, height, angle=angle, fill=False, edgecolor=colour, zorder=3)


def _histograms(ax: Axes, values: Reals, members: list[Array], labels: Array) -> Entries:
    edges = np.histogram_bin_edges(values, int(np.clip(np.sqrt(len(values)), 8, 60)))
    entries: Entries = []
    for k, (rows, label) in enumerate(zip(members, labels, strict=True)):
        if len(rows):
            density, _ = np.histogram(values[rows], edges, density=True)
            entries.append((ax.stairs(density, edges, fill=True, color=f"C{k}", alpha=0.5), label))
    return entries


def canonical(
    model: LinearDiscriminantAnalysis,
    X: Data,
    y: Data,
    *,
    components: tuple[int, int] = (0, 1),
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Draw rows on two canonical variates, with an ellipse round each class.

    A model with one variate, as with two classes, gets a histogram of each class instead.

    Parameters
    ----------
    model : LinearDiscriminantAnalysis
        Fitted.
    X, y : arrays of shape (n, p) and (n,)
        The rows to draw, and their true classes. Of a large class, 5,000 rows at most are drawn.
    components : (int, int)
        Which variates to draw, counting from 0.
    level : float
        The share of a normal class that its ellipse holds. Each has the class's own mean and covariance.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    if not 0 < level < 1:
        raise ValueError(f"level is {level}. Give a value between 0 and 1, such as 0.95.")
    variates = np.asarray(model.transform(X))
    members = _members(model, y, len(variates))
    if variates.shape[1] == 1:
        ax = prepare(ax, "Canonical variate 1", "Density within the class")
        extend_legend(ax, _histograms(ax, variates[:, 0], members, model.classes_))
        return ax

    pair = _two_columns(components, range(variates.shape[1]), "components")
    shares = model.explained_variance_ratio_
    ax = prepare(ax, *(f"Canonical variate {j + 1} ({shares[j]:.1%} of the separation)" for j in pair))
    points = variates[:, pair]
    entries = _scatter(ax, points, members, model.classes_)
    for k, rows in enumerate(members):
        if len(rows) > 2:
            ax.add_patch(_ellipse(points[rows], level, f"C{k}"))
    ax.set_aspect("equal", adjustable="datalim")
    extend_legend(ax, entries)
    return ax


def _two_columns(chosen: Sequence[Any], names: Sequence[Any], what: str) -> list[int]:
    columns = [names.index(item) if item in names else item for item in chosen]
    if (
        len(set(columns)) != 2
        or len(columns) != 2
        or not all(column in range(len(names)) for column in columns)
    ):
        raise ValueError(
            f"{what} is {chosen!r}. Choose two different ones of the {len(names)} that there are."
        )
    return list(map(index, columns))


def _spread(values: Reals, count: int) -> Reals:
    low, high = values.min(), values.max()
    margin = _MARGIN * (high - low or abs(low) or 1)
    return np.linspace(low - margin, high + margin, count)


def _draw_margin(ax: Axes, model: Any, grid: Data, xs: Reals, ys: Reals) -> Entries:
    scores = model.decision_function(grid).reshape(len(ys), len(xs))
    ax.contour(xs, ys, scores, [-1, 0, 1], colors="black", linewidths=0.8, linestyles=["--", "-", "--"])
    return [(Line2D([], [], color="black", linewidth=0.8, linestyle="--"), "margin")]


def _ring_support_vectors(ax: Axes, model: Any, pair: list[int]) -> Entries:
    vectors = model.support_vectors_[:, pair]
    x, y = _thinned(_dense(vectors)).T
    rings = ax.scatter(x, y, 60, facecolors="none", edgecolors="0.2", linewidths=0.5, zorder=3)
    return [(rings, "support vectors")]


def decision_regions(
    model: Any,
    X: Data,
    y: Data = None,
    *,
    features: tuple[Any, Any] | None = None,
    resolution: int = 300,
    ax: Axes | None = None,
) -> Axes:
    """Shade the plane of two features by the class that a model predicts, and draw rows over it.

    An SVM also gets its support vectors ringed and, with two classes, its margin dashed.

    Parameters
    ----------
    model : fitted classifier
        The regions follow its present decision rule.
    X : array of shape (n, p)
        The rows to draw, which also set the range. Of a large class, 5,000 rows at most are drawn.
    y : array of shape (n,), optional
        Their true classes. By default, the predicted ones.
    features : two column names or numbers, optional
        Needed if there are more than two. The others are held at their medians, so rows may then lie in a
        region that is not their predicted class.
    resolution : int
        The number of predictions along each axis.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    predicted = model.predict(X)
    table, names = read_table(X)
    rows = _dense(table)
    if features is None and rows.shape[1] != 2:
        raise ValueError(f"X has {rows.shape[1]} features and the picture needs two. Choose with features=.")
    if resolution < 2:
        raise ValueError(f"resolution is {resolution}. Give 2 or more.")
    names = names or list(getattr(model, "feature_names_in_", (f"Feature {j}" for j in range(rows.shape[1]))))
    pair = [0, 1] if features is None else _two_columns(features, names, "features")
    members = _members(model, predicted if y is None else y, len(rows))

    xs, ys = (_spread(rows[:, j], resolution) for j in pair)
    grid = np.tile(np.median(rows, axis=0), (resolution**2, 1))
    grid[:, pair] = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    found, codes = encode_labels(model.predict(grid))
    shades = to_rgba_array([f"C{k}" for k in class_numbers(found, np.asarray(model.classes_))], _SHADE)

    ax = prepare(ax, *(str(names[j]) for j in pair))
    extent = xs[0], xs[-1], ys[0], ys[-1]
    ax.imshow(shades[codes].reshape(resolution, resolution, 4), origin="lower", extent=extent, aspect="auto")
    entries = _scatter(ax, rows[:, pair], members, model.classes_)
    if hasattr(model, "support_vectors_"):
        entries += _ring_support_vectors(ax, model, pair)
        if len(members) == 2:
            entries += _draw_margin(ax, model, grid, xs, ys)
    ax.set(xlim=extent[:2], ylim=extent[2:])
    extend_legend(ax, entries)
    return ax
