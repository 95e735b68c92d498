"""Each plot is rendered, and what it draws is compared with the numbers behind it."""

import numpy as np
import pandas as pd
import pytest
from hanbetsu import SVC, SVCCV, LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis, metrics, plot
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_iris, make_moons

# Read as mathematics, the second would lose its dollars and the third would raise.
AWKWARD = ["_hidden", "$5 or $6", r"$\frac$"]
IRIS, SPECIES = load_iris(return_X_y=True)
MOONS, SIDES = make_moons(120, noise=0.25, random_state=0)


@pytest.fixture
def ax():
    return Figure().subplots()


def rendered_texts(ax):
    ax.figure.draw_without_rendering()
    texts = [text for text in ax.figure.findobj(Text) if text.get_visible() and text.get_text()]
    assert not any(text.get_parse_math() for text in texts if "$" in text.get_text())
    return [text.get_text() for text in texts]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().texts]


def test_roc_draws_the_curve_its_interval_and_the_cut(ax):
    scores = MOONS[:, 0]
    cut = metrics.best_threshold(SIDES, scores)
    assert plot.roc(SIDES, scores, threshold=cut, ax=ax) is ax
    curve, mark, _ = ax.lines
    assert_array_equal(curve.get_data(), metrics.roc_curve(SIDES, scores, drop_intermediate=False)[:2])
    assert_allclose(mark.get_xydata(), [[1 - cut.specificity, cut.sensitivity]])
    auc, _, low, high = metrics.auc_interval(SIDES, scores)
    assert legend(ax)[0] == f"AUC {auc:.3f} (95% CI {low:.3f} to {high:.3f})"


def test_precision_recall_steps_enclose_the_average_precision(ax):
    scores = MOONS[:, 0].round(1)
    plot.precision_recall(SIDES, scores, threshold=0.55, ax=ax)
    curve, mark, guess = ax.lines
    recall, precision = curve.get_path().vertices.T
    area = -np.diff(recall) @ (precision[1:] + precision[:-1]) / 2
    assert area == pytest.approx(metrics.average_precision_score(SIDES, scores))
    report = metrics.confusion_report(SIDES, scores >= 0.55)
    assert_allclose(mark.get_xydata(), [[report.sensitivity, report.precision]])
    assert guess.get_ydata()[0] == SIDES.mean()


@pytest.mark.parametrize("draw", [plot.roc, plot.precision_recall])
def test_curves_share_a_legend_and_keep_their_names(ax, draw):
    draw(SIDES, pd.DataFrame(MOONS, columns=AWKWARD[:2]), ax=ax)
    draw(SIDES, MOONS.sum(axis=1), label=AWKWARD[2], ax=ax)
    rendered_texts(ax)
    assert [text.split(":")[0] for text in legend(ax)] == AWKWARD


@pytest.mark.parametrize("from_report", [False, True])
def test_confusion_shows_counts_shaded_by_true_class(ax, from_report):
    rows = np.take(AWKWARD, [0, 0, 0, 0, 1, 2]), np.take(AWKWARD, [0, 0, 0, 1, 1, 0])
    plot.confusion(*([metrics.confusion_report(*rows)] if from_report else rows), ax=ax)
    assert {*AWKWARD, "3\n75.0%"} <= set(rendered_texts(ax))
    assert_allclose(ax.images[0].get_array(), metrics.confusion_matrix(*rows, normalize="true"))


def test_ellipses_hold_their_share_of_a_normal_class(ax):
    rng = np.random.default_rng(0)
    y = np.arange(6000) % 3
    X = rng.standard_normal((6000, 3)) * (1 + 2 * np.eye(3)[y]) + 4 * np.eye(3)[y]
    model = LinearDiscriminantAnalysis().fit(X, np.take(AWKWARD, y))
    plot.canonical(model, X, np.take(AWKWARD, y), level=0.8, ax=ax)
    rendered_texts(ax)
    assert legend(ax) == sorted(AWKWARD)
    for label, ellipse in zip(model.classes_, ax.patches, strict=True):
        points = model.transform(X[np.take(AWKWARD, y) == label])
        radii = np.hypot(*ellipse.get_patch_transform().inverted().transform(points).T)
        assert (radii < 1).mean() == pytest.approx(0.8, abs=0.025)


def test_one_canonical_variate_gives_histograms(ax):
    plot.canonical(LinearDiscriminantAnalysis().fit(MOONS, SIDES), MOONS, SIDES, ax=ax)
    areas = [np.diff(patch.get_data().edges) @ patch.get_data().values for patch in ax.patches]
    assert areas == pytest.approx([1, 1])


@pytest.mark.parametrize("hold", [np.asarray, sparse.csr_matrix])
def test_svm_regions_have_the_margin_and_support_vectors(ax, hold):
    model = SVC(C=5).fit(hold(MOONS), SIDES)
    plot.decision_regions(model, hold(MOONS), SIDES, ax=ax)
    assert legend(ax) == ["0", "1", "support vectors", "margin"]
    *_, rings, contours = ax.collections
    assert_allclose(rings.get_offsets(), MOONS[model.support_])
    for level, path in zip((-1, 0, 1), contours.get_paths(), strict=True):
        assert_allclose(model.decision_function(path.vertices), level, atol=0.01)


def test_regions_of_named_features_follow_the_rule(ax):
    X = pd.DataFrame(IRIS[:, 1:], columns=AWKWARD)
    model = QuadraticDiscriminantAnalysis().fit(X, SPECIES).with_rule(costs={(2, 1): 1000})
    plot.decision_regions(model, X, features=(AWKWARD[2], 1), resolution=20, ax=ax)
    assert set(AWKWARD[1:]) <= set(rendered_texts(ax))
    left, right, bottom, top = ax.images[0].get_extent()
    xs, ys = np.meshgrid(np.linspace(left, right, 20), np.linspace(bottom, top, 20))
    expected = model.predict(np.c_[np.full(400, np.median(IRIS[:, 1])), ys.ravel(), xs.ravel()])
    reds = ax.images[0].get_array()[..., 0].ravel()
    assert len(set(zip(expected, reds, strict=True))) == len(set(reds)) == 3


def test_the_bars_of_an_explanation_add_up_to_the_log_odds(ax):
    X = pd.DataFrame(IRIS[:, :3], columns=AWKWARD)
    model = LinearDiscriminantAnalysis().fit(X, np.take(AWKWARD, SPECIES))
    plot.explanation(model, X, row=70, ax=ax)
    assert set(AWKWARD) <= set(rendered_texts(ax))
    assert sum(bar.get_width() for bar in ax.patches) == pytest.approx(model.explain(X).log_odds[70])


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_grid_outlines_the_best_score(ax, kernel):
    model = SVCCV(kernel=kernel).fit(MOONS, SIDES)
    plot.cv_scores(model, ax=ax)
    scores = ax.images[0].get_array()
    assert_allclose(scores, model.cv_scores_.mean(axis=2))
    column, row = np.add(ax.patches[0].get_xy(), 0.5).astype(int)
    assert f"{scores[row, column]:.3f}" == f"{scores.max():.3f}" in rendered_texts(ax)


def test_a_new_figure_is_made_and_saved(tmp_path):
    figure = plot.roc(SIDES, MOONS[:, 0]).figure
    figure.savefig(tmp_path / "roc.png")
    pyplot.close(figure)
    assert pyplot.imread(tmp_path / "roc.png").std() > 0


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda model: plot.decision_regions(model, IRIS), "features="),
        (lambda model: plot.decision_regions(model, IRIS, features=(1, 1)), "two different"),
        (lambda model: plot.canonical(model, IRIS, SPECIES, components=(0, 2)), "components"),
        (lambda model: plot.canonical(model, IRIS, SPECIES + 1), "not a class"),
        (lambda model: plot.canonical(model, IRIS, SPECIES[1:]), "one label per row"),
        (lambda model: plot.roc(SPECIES, IRIS[:, 0]), "pos_label"),
        (lambda model: plot.roc(SIDES, {"a": MOONS[:, 0]}, threshold={"b": 0}), "'b'"),
    ],
)
def test_bad_input_is_refused_before_a_figure_opens(draw, cause):
    figures = pyplot.get_fignums()
    with pytest.raises(ValueError, match=cause):
        draw(LinearDiscriminantAnalysis().fit(IRIS, SPECIES))
    assert pyplot.get_fignums() == figures


def test_an_infinite_baseline_is_drawn_and_labelled(ax):
    plot.explanation(LinearDiscriminantAnalysis(priors=[0, 1]).fit(MOONS, SIDES), MOONS, ax=ax)
    ax.figure.canvas.draw()
    widths = [abs(bar.get_width()) for bar in ax.patches]
    assert max(widths[:-1]) < widths[-1] < ax.get_xlim()[1]
    assert ax.texts[-1].get_text() == "+inf"
