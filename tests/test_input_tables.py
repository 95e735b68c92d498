import tracemalloc
from decimal import Decimal

import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from estimators import each_model, whole_numbers
from hanbetsu import SVC, load, metrics
from hanbetsu import LinearDiscriminantAnalysis as LDA
from hanbetsu import QuadraticDiscriminantAnalysis as QDA
from numpy.testing import assert_allclose, assert_array_equal

NAMES = ["長さ", "width", "вес"]


def frame(X):
    return pd.DataFrame(X, columns=NAMES)


def polars_frame(X):
    return pl.DataFrame(X, NAMES, orient="row")


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), X.dtype, offset=1).reshape(X.shape)


def records(X):
    return np.rec.fromarrays([X[:, 0].astype("i1"), X[:, 1], X[:, 2].astype(">f4")], names=NAMES)


def unsorted_sparse(X):
    rows, features = X.shape
    indices = np.tile(np.arange(features)[::-1], 2 * rows)
    halves = np.tile(X[:, ::-1] / 2, 2).ravel()
    return scipy.sparse.csr_matrix((halves, indices, np.arange(rows + 1) * 2 * features), X.shape)


DTYPES = ["f2", "f4", "g", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">f8", ">f4", ">i2", "O"]
FORMS = {
    **{dtype: lambda X, dtype=dtype: X.astype(dtype) for dtype in DTYPES},
    "bfloat16": lambda X: X.astype(ml_dtypes.bfloat16),
    "list": np.ndarray.tolist,
    "list of arrays": list,
    "decimals": lambda X: [[Decimal(value) for value in row] for row in X.tolist()],
    "fortran": np.asfortranarray,
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "strided": lambda X: X.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "unaligned and read-only": unaligned,
    "unmasked": lambda X: np.ma.array(X, mask=False),
    "records": records,
    "pandas": frame,
    "pandas view": lambda X: pd.DataFrame(X, columns=NAMES, copy=False),
    "pandas selection": lambda X: frame(X).iloc[:, [2, 0, 1]].copy()[NAMES],
    "pandas mixed": lambda X: frame(X).astype(dict(zip(NAMES, ["f8", "i2", "f8"], strict=True))),
    "pandas objects": lambda X: frame(X).astype(object),
    "pandas nullable": lambda X: frame(X).astype(
        dict(zip(NAMES, ["Float64", "Int64", "UInt8"], strict=True))
    ),
    "pandas arrow": lambda X: frame(X).astype("float64[pyarrow]"),
    "pandas categorical": lambda X: frame(X).astype("category"),
    "pandas sparse": lambda X: frame(X).astype(pd.SparseDtype(float, 40.0)),
    "polars": polars_frame,
    "polars mixed": lambda X: polars_frame(X).cast({"width": pl.UInt8, "вес": pl.Float32}),
    "polars decimal": lambda X: polars_frame(X).cast({"width": pl.Decimal(9, 2)}),
    "polars wide and narrow": lambda X: polars_frame(X).cast(
        dict(zip(NAMES, [pl.Int128, pl.UInt128, pl.Float16], strict=True))
    ),
    "polars in chunks": lambda X: pl.concat([polars_frame(X[:1]), polars_frame(X)[1:]], rechunk=False),
    "arrow": lambda X: pa.table(list(X.T), NAMES),
    "csr": scipy.sparse.csr_matrix,
    "csc of integers": lambda X: scipy.sparse.csc_array(X.astype(int)),
    "coo": scipy.sparse.coo_array,
    "csr unsorted with repeats": unsorted_sparse,
}


@each_model
@pytest.mark.parametrize("form", FORMS)
def test_every_form_fits_like_a_clean_array(make, form):
    X, y = whole_numbers()
    # A sparse kernel sums in another order, and the solver stops within its tolerance.
    tolerance = 1e-2 if scipy.sparse.issparse(FORMS[form](X)) and hasattr(make(), "tol") else 1e-12
    expected = make().fit(X, y).decision_function(X)
    assert_allclose(make().fit(FORMS[form](X), y).decision_function(X), expected, atol=tolerance)


@pytest.mark.parametrize("rows", [1, 500, 5000])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_scores_the_same_bits(form, rows):
    model = LDA().fit(*whole_numbers())
    X, _ = whole_numbers(rows, seed=1)
    assert_array_equal(model.predict_proba(FORMS[form](X)), model.predict_proba(X))


def batches(X):
    """The same whole numbers in each form that is scored without a copy."""
    every_third = dict.fromkeys(range(0, X.shape[1], 3), "f4")
    mixed = pd.DataFrame(X).astype(every_third | {1: "i8"})
    return [X, X.astype("f4"), np.asfortranarray(X), np.asfortranarray(X, "f4"), mixed]


@pytest.mark.parametrize("features", [4, 8, 13, 70])
@pytest.mark.parametrize("classes", range(2, 13))
def test_a_batch_scores_the_bits_of_its_rows_for_any_number_of_classes(classes, features):
    model = LDA().fit(*whole_numbers(400, classes, features))
    X, _ = whole_numbers(48, classes, features, seed=1)
    alone = np.concatenate([model.predict_proba(row[None]) for row in X])
    for rows in (16, 37, 48):
        for batch in batches(X[:rows]):
            assert_array_equal(model.predict_proba(batch), alone[:rows])


@pytest.mark.parametrize("features", [*range(7, 18), 31, 32, 33, 41, 71, 600])
def test_two_classes_score_the_same_bits_wherever_the_last_feature_falls(features):
    model = LDA(shrinkage=0.1).fit(*whole_numbers(100, 2, features))
    X, _ = whole_numbers(45, 2, features, seed=1)
    alone = np.concatenate([model.decision_function(row[None]) for row in X])
    assert_allclose(alone, X @ model.coef_[0] + model.intercept_, atol=1e-9)
    for batch in (*batches(X), X.astype("i2"), np.asfortranarray(X, "i2"), np.hstack([X, X])[:, :features]):
        assert_array_equal(model.decision_function(batch), alone)


@pytest.mark.parametrize("features", [7, 8, 9, 15, 16, 17, 23, 24, 32, 39, 44, 59, 101])
def test_a_lone_row_has_the_quadratic_scores_of_a_batch(features):
    X, y = whole_numbers(600, 3, features)
    model = QDA().fit(X, y)
    alone = np.concatenate([model.decision_function(row[None]) for row in X[:20]])
    assert_array_equal(alone, model.decision_function(X[:20]))


@pytest.mark.parametrize("classes", [2, 9])
@pytest.mark.parametrize("column", [0, 2, 12])
def test_a_nan_in_a_batch_is_named(column, classes):
    X, y = whole_numbers(48, classes, 13)
    model = LDA().fit(X, y)
    X[41, column] = np.nan
    for batch in batches(X):
        with pytest.raises(ValueError, match=f"NaN at row 41, column {column} "):
            model.predict(batch)


def halves_in_reverse(X):
    """Only the values that are not zero, each stored twice and out of order."""
    mirrored = scipy.sparse.csr_array(X[:, ::-1] / 2)
    entries = mirrored.data.repeat(2), (X.shape[1] - 1 - mirrored.indices).repeat(2), 2 * mirrored.indptr
    return scipy.sparse.csr_array(entries, X.shape)


@pytest.mark.parametrize("origin", [0, 1.7e9])
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("make", [LDA, lambda: SVC(kernel="linear", standardize=True)])
def test_wide_sparse_rows_score_like_dense_ones(make, classes, origin):
    X, y = whole_numbers(700, classes, 90)
    X *= np.random.default_rng(0).random(X.shape) < 0.1
    X[:, 7] += origin
    X[3, 8:] = 0
    X[600] += 1
    model = make().fit(X, y)
    expected = model.decision_function(X)
    for form in (scipy.sparse.csr_array, unsorted_sparse, halves_in_reverse):
        found = model.decision_function(form(X))
        assert_allclose(found, expected, rtol=0, atol=1e-12)
        for rows in (slice(3, 4), slice(599, 600), slice(600, 601)):
            assert_array_equal(model.decision_function(form(X[rows])), found[rows])
    X[41, 5] = np.nan
    with pytest.raises(ValueError, match="NaN at row 41, column 5 "):
        model.predict(scipy.sparse.csr_array(X))


@pytest.mark.parametrize("features", [2, 3, 7])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
def test_a_few_columns_are_read_without_their_neighbours(features, dtype):
    X, y = whole_numbers(203, 3, features)
    wider = np.full((len(X), features + 2), 9 if dtype is np.int16 else np.nan, dtype)
    wider[:, :features] = X
    model = LDA().fit(X, y)
    expected = np.concatenate([model.predict_proba(row[None]) for row in X])
    assert_array_equal(model.predict_proba(wider[:, :features]), expected)
    assert_array_equal(model.predict_proba(X.astype(dtype)), expected)


@pytest.mark.parametrize("features", range(1, 9))
@pytest.mark.parametrize("rows", [16, 23, 24, 25, 203])
def test_a_few_separate_columns_fit_like_rows(features, rows):
    X, y = whole_numbers(rows, 2, features)
    columns = np.asfortranarray(X, float)
    assert_allclose(LDA().fit(columns, y).coef_, LDA().fit(X, y).coef_, rtol=1e-9, atol=1e-12)
    for row in (3, rows - 1):
        spoilt = columns.copy("F")
        spoilt[row, -1] = np.nan
        with pytest.raises(ValueError, match=f"NaN at row {row}, column {features - 1}"):
            LDA().fit(spoilt, y)


@pytest.mark.parametrize("kind", ["S", "U"])
@pytest.mark.parametrize("length", [1, 2, 3, 5, 8, 13, 16, 31, 33, 129])
def test_predicted_labels_of_any_length_come_back_whole(kind, length):
    X, y = whole_numbers(30_000, 3, 2)
    names = np.array(["a", "b" * length, "c" * (length - 1) + "d"], kind)
    assert_array_equal(LDA().fit(X, names[y]).predict(X), names[LDA().fit(X, y).predict(X)], strict=True)


def test_boolean_features_are_zeros_and_ones():
    X, y = whole_numbers()
    flags = X > 44
    expected = LDA().fit(flags * 1.0, y).predict_proba(flags * 1.0)
    for form in (flags, frame(flags), frame(flags).astype("boolean"), polars_frame(flags)):
        assert_array_equal(LDA().fit(form, y).predict_proba(form), expected)


def test_a_memory_map_is_read(tmp_path):
    X, y = whole_numbers()
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert_array_equal(LDA().fit(mapped, y).predict_proba(mapped), LDA().fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    "form", ["f4", "u1", "fortran", "strided", "pandas", "pandas mixed", "pandas nullable"]
)
def test_features_are_not_copied(form):
    X, y = whole_numbers(100_000)
    table = FORMS[form](X)
    tracemalloc.start()
    LDA().fit(table, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * len(y)  # The class numbers take 4 bytes a row.


def with_hole(X):
    rows = X.astype(object)
    rows[4, 1] = None
    return rows


HOLES = {
    "nan": lambda X: with_hole(X).astype(float),
    "infinity": lambda X: np.nan_to_num(with_hole(X).astype(float), nan=np.inf),
    "none": with_hole,
    "masked": lambda X: np.ma.array(X, mask=np.equal(with_hole(X), None)),
    "list of masked rows": lambda X: list(np.ma.array(X, mask=np.equal(with_hole(X), None))),
    "masked records": lambda X: np.ma.array(
        records(X).view(np.ndarray), mask=list(map(tuple, np.equal(with_hole(X), None)))
    ),
    "pandas": lambda X: frame(with_hole(X)).astype(float),
    "pandas objects": lambda X: frame(with_hole(X)).astype("Float64").astype(object),
    "pandas nullable": lambda X: frame(with_hole(X)).astype("Int64"),
    "pandas arrow": lambda X: frame(with_hole(X)).astype("int64[pyarrow]"),
    "pandas categorical": lambda X: frame(with_hole(X)).astype("Int64").astype("category"),
    "polars": lambda X: polars_frame(with_hole(X).tolist()).cast(pl.Int32),
    "polars booleans": lambda X: polars_frame(with_hole(X).tolist()).cast(pl.Boolean),
    "sparse": lambda X: scipy.sparse.csr_array(with_hole(X).astype(float)),
}


@each_model
@pytest.mark.parametrize("hole", HOLES)
def test_a_missing_feature_is_refused_by_row(make, hole):
    X, y = whole_numbers()
    with pytest.raises(ValueError, match="row 4"):
        make().fit(HOLES[hole](X), y)
    with pytest.raises(ValueError, match="row 4"):
        make().fit(X, y).predict(HOLES[hole](X))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda X: frame(X).astype({"width": str}),
        lambda X: frame(X).astype({"width": str}).astype({"width": "category"}),
        lambda X: frame(X).astype({"width": complex}),
        lambda X: frame(X).assign(width=pd.Timestamp("2020-01-01")),
        lambda X: frame(X).assign(width=pd.Timestamp("2020-01-01", tz="UTC")),
        lambda X: frame(X).assign(width=pd.Timestamp("2020-01-01").date()),
        lambda X: frame(X).assign(width=X.tolist()),
        lambda X: polars_frame(X).cast({"width": pl.String}),
        lambda X: polars_frame(X).cast({"width": pl.Int32}).cast({"width": pl.Date}),
        lambda X: polars_frame(X).cast({"width": pl.String}).cast({"width": pl.Categorical}),
    ],
)
def test_a_column_that_is_not_numeric_is_refused_by_name(spoil):
    X, y = whole_numbers()
    with pytest.raises((ValueError, TypeError), match="'width'"):
        LDA().fit(spoil(X), y)


@each_model
@pytest.mark.parametrize(
    "names", [NAMES, [450, 550, 650], [0, 1, 2], [("a", 1), ("a", 2), ("b", 1)], ["a", 1, 2.5]]
)
def test_columns_are_checked_by_name_whatever_the_names_are(make, names):
    X, y = whole_numbers()
    table = pd.DataFrame(X, columns=pd.Index(names))
    fitted = make().fit(table, y)
    for model in (fitted, load(fitted.to_bytes())):
        assert hasattr(model, "feature_names_in_") == (names is NAMES)
        assert_array_equal(model.predict(table.copy()), model.predict(X))
        with pytest.raises(ValueError, match="same order"):
            model.predict(table.iloc[:, [2, 0, 1]])
        with pytest.raises(ValueError, match="now missing") as refusal:
            model.predict(table.iloc[:, :2])
        assert f"- {names[2]}\n" in str(refusal.value)


def test_names_carry_between_libraries_and_are_forgotten_by_a_new_fit():
    X, y = whole_numbers()
    model = LDA().fit(frame(X), y)
    assert_array_equal(model.predict(polars_frame(X)), model.predict(X))
    with pytest.raises(ValueError, match="Column 0 is 'вес'"):
        model.predict(polars_frame(X).select(NAMES[::-1]))
    assert not hasattr(model.fit(X, y), "feature_names_in_")


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([1.0, 2.0, 3.0], "Reshape your data"),
        (np.zeros((1, 1, 3)), "Expected 2D"),
        (np.zeros((1, 2)), "X has 2 features"),
        ([[1, 2, 3], [4]], "cannot be made into an array"),
        ([["1", "2", "3"]], "not numeric"),
        ([[1, 2, 10**400]], "too large"),
        (polars_frame(np.zeros((1, 3))).lazy(), "collect"),
        (scipy.sparse.csr_array([[1j, 0, 0]]), "Complex"),
    ],
)
def test_other_bad_tables_are_refused(X, message):
    with pytest.raises(ValueError, match=message):
        LDA().fit(*whole_numbers()).predict(X)


@each_model
def test_no_rows_give_no_results(make):
    X, y = whole_numbers()
    model = make().fit(frame(X), y)
    for empty in (X[:0], frame(X)[:0], polars_frame(X)[:0]):
        assert model.predict(empty).shape == (0,)
        assert model.predict_proba(empty).shape == (0, 3)


@each_model
def test_nan_among_string_labels_is_refused(make):
    with pytest.raises(ValueError, match="row 88"):
        make().fit(whole_numbers()[0], ["a"] * 44 + ["b"] * 44 + [np.nan] * 2)


def test_nullable_labels_and_scores_are_exact():
    truth, predicted = pd.Series([0, 1, 1], dtype="Int64"), pd.Series([False, True, False], dtype="boolean")
    assert metrics.confusion_matrix(truth, predicted).tolist() == [[1, 0], [1, 1]]
    scores = [2**60 + i for i in range(4)]
    for form in (
        pd.Series(scores, dtype="Int64"),
        pd.Series(scores, dtype="int64[pyarrow]"),
        pl.Series(scores),
    ):
        assert metrics.roc_auc_score([0, 1, 0, 1], form) == 3 / 4


@pytest.mark.parametrize("form", [list, pd.Series, pl.Series, lambda w: w.astype("f4").repeat(2)[::2]])
def test_weights_come_in_any_form(form):
    X, y = whole_numbers()
    weights = np.arange(90) % 4
    assert_array_equal(LDA().fit(X, y, form(weights)).means_, LDA().fit(X, y, weights * 1.0).means_)


@pytest.mark.parametrize(
    "weights", [[], np.ones(89), np.ones((90, 2)), np.ma.masked_equal(np.arange(90), 3), -1]
)
def test_bad_weights_are_refused(weights):
    X, y = whole_numbers()
    with pytest.raises(ValueError, match="sample_weight"):
        LDA().fit(X, y, weights)
    with pytest.raises(ValueError, match="sample_weight"):
        LDA().fit(X, y).score(X, y, weights)


def test_numbers_that_numpy_lacks_keep_their_order():
    truth = pl.Series([0, 1, 0, 1], dtype=pl.Int128)
    huge = pl.Series([2**100, 2**100 + 1, 2**100 + 2, 2**100 + 3], dtype=pl.Int128)
    assert metrics.roc_auc_score(truth, huge) == 0.75
    assert metrics.roc_auc_score(truth, np.array([0.1, 0.2, 0.3, 0.4], ml_dtypes.bfloat16)) == 0.75
    with pytest.raises(ValueError, match="row 2"):
        metrics.roc_auc_score(truth, pl.Series([1, 2, None, 4], dtype=pl.Int128))
    for other in ("V4", [("score", "f4")]):
        with pytest.raises(ValueError, match="not numeric"):
            metrics.roc_auc_score(truth, np.zeros(4, other))
