"""Our threads, Python's threads, and Ctrl-C."""

import contextlib
import itertools
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from estimators import each_model, whole_numbers
from hanbetsu import (
    SVC,
    SVCCV,
    leave_pair_out_auc,
    metrics,
    out_of_fold,
    set_num_threads,
)
from hanbetsu import LinearDiscriminantAnalysis as LDA
from hanbetsu import QuadraticDiscriminantAnalysis as QDA
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal


@pytest.fixture(autouse=True)
def two_threads():
    set_num_threads(2)


def noisy(rows, classes, features):
    X, y = whole_numbers(rows, classes, features)
    return X / 8 + np.random.default_rng(1).random(X.shape), y


@contextlib.contextmanager
def meanwhile(action, pause=0.001):
    """Repeats the action in another thread."""
    done = threading.Event()

    def repeat():
        while not done.wait(pause):
            action()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (LDA(), (70_001, 3, 11)),
        (LDA(shrinkage="auto"), (150, 3, 900)),
        (QDA(), (3000, 2, 150)),
        (SVC(), (3000, 2, 40)),
        (SVC(probability=True), (1200, 4, 5)),
        (SVC(kernel="linear"), (6000, 2, 12)),
        (SVCCV(Cs=[1, 10], gammas=[0.1, 1], cv=3), (700, 2, 5)),
    ],
    ids=repr,
)
def test_a_model_has_the_same_bits_for_any_number_of_threads(model, shape):
    X, y = noisy(*shape)
    weights = np.random.default_rng(2).random(len(y))
    results = set()
    for threads in (1, 2, 5):
        set_num_threads(threads)
        results.add((model.fit(X, y, weights).to_bytes(), model.decision_function(X).tobytes()))
    assert len(results) == 1


def test_metrics_have_the_same_bits_for_any_number_of_threads():
    X, y = noisy(400_000, 2, 2)
    results = set()
    for threads in (1, 2, 5):
        set_num_threads(threads)
        areas = (metrics.roc_auc_score, metrics.average_precision_score)
        weighted = [area(y, X[:, 1], sample_weight=abs(X[:, 0])) for area in areas]
        cells = metrics.confusion_matrix(y, X[:, 1] > 6, sample_weight=abs(X[:, 0]))
        results.add((*weighted, cells.tobytes(), metrics.auc_interval(y, X[:, 1]).variance))
    assert len(results) == 1


@each_model
def test_many_python_threads_share_one_model(make):
    model = make().fit(*noisy(300, 3, 8))
    X, _ = noisy(20_000, 3, 8)
    sizes = [1, 7, 300, 20_000] * 12
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda size: model.predict_proba(X[:size]), sizes))
    expected = model.predict_proba(X)
    for size, result in zip(sizes, results, strict=True):
        assert_array_equal(result, expected[:size])


@pytest.mark.parametrize(
    ("model", "method"),
    [
        (LDA(), "transform"),
        (LDA(), "decision_function"),
        (QDA(), "typicality"),
        (SVC(), "predict"),
        (SVC(), "decision_function"),
    ],
    ids=repr,
)
def test_python_threads_race_for_what_a_model_works_out_on_first_use(model, method):
    X, y = noisy(400, 4, 60)
    expected = getattr(model.fit(X, y), method)(X)
    with ThreadPoolExecutor(4) as pool:
        for _ in range(20):
            for result in pool.map(getattr(model.fit(X, y), method), [X] * 4):
                assert_array_equal(result, expected)


@each_model
def test_many_python_threads_fit_at_once(make):
    X, y = noisy(600, 3, 60)
    with ThreadPoolExecutor(4) as pool:
        files = set(pool.map(lambda _: make().fit(X, y).to_bytes(), range(8)))
    assert files == {make().fit(X, y).to_bytes()}


@pytest.mark.parametrize(
    ("rows", "call"),
    [
        (200_000, lambda X, y, weights: LDA().fit(X, y, weights).predict_proba(X)),
        (200_000, lambda X, y, weights: QDA().fit(X, y, weights).predict(X)),
        (2000, lambda X, y, weights: SVC().fit(X, y, weights).predict(X)),
        (6000, lambda X, y, weights: SVC(kernel="linear").fit(X, y, weights).predict(X)),
        (200_000, lambda X, y, weights: metrics.roc_auc_score(y, X[:, 0])),
        (200_000, lambda X, y, weights: metrics.roc_curve(y, X[:, 0], sample_weight=weights)),
        (200_000, lambda X, y, weights: metrics.compare_auc(y, X[:, 0], X[:, 1])),
        (200_000, lambda X, y, weights: metrics.confusion_matrix(y, y[::-1], sample_weight=weights)),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_arrays_that_change_during_a_call_do_no_lasting_harm(rows, call):
    X, y = noisy(rows, 2, 4)
    arrays = (X, y, np.ones(rows))
    clean = [array.copy() for array in arrays]
    expected = repr(call(*clean))
    changes = itertools.cycle(
        [(0, np.nan), (0, 0.0), (0, -50.0), (1, 1), (1, 7), (2, 0), (2, -1), (2, np.nan)]
    )

    def spoil_and_mend():
        which, value = next(changes)
        arrays[which][rows // 3 :] = value
        arrays[which][:] = clean[which]

    with meanwhile(spoil_and_mend):
        for _ in range(15):
            with contextlib.suppress(ValueError):
                call(*arrays)
    assert repr(call(*arrays)) == expected


@pytest.mark.parametrize(
    "model", [SVC(), SVC(kernel="linear", probability=True), SVCCV(Cs=[1], gammas=[1], cv=2), QDA()], ids=repr
)
@pytest.mark.filterwarnings("ignore")
def test_weights_that_all_vanish_during_a_fit_do_no_lasting_harm(model):
    X, y = noisy(300, 2, 20)
    memory = np.ones(1_000_000)  # NumPy gives up Python's lock to fill this much.
    expected, fits = model.fit(X, y).to_bytes(), 0
    with meanwhile(lambda: (memory.fill(0), memory.fill(1)), pause=0):
        while fits < 100:
            with contextlib.suppress(ValueError):
                model.fit(X, y, memory[:300])
                fits += 1
    assert model.fit(X, y).to_bytes() == expected


class Spoiler:
    """Stands in for stdout. The solver's first report of progress shows that the checks are over."""

    def __init__(self, array, value):
        self.write = lambda _: array.fill(value)
        self.flush = lambda: None


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e300])
@pytest.mark.filterwarnings("ignore")
def test_a_precomputed_kernel_that_is_spoilt_in_mid_fit_ends_the_fit(value):
    X, y = noisy(600, 2, 4)
    gram = X @ X.T

    with contextlib.redirect_stdout(Spoiler(gram, value)), contextlib.suppress(ValueError):
        SVC(kernel="precomputed", verbose=True).fit(gram, y)
    assert_array_equal(gram, value)


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e300])
@pytest.mark.parametrize("shape", [(700, 2, 520), (40, 3, 4100)])
@pytest.mark.filterwarnings("ignore")
def test_long_rows_that_are_spoilt_in_mid_fit_end_the_fit(shape, value):
    X = np.random.default_rng(0).normal(size=shape[::2])  # The solver reads these in place.

    with contextlib.redirect_stdout(Spoiler(X, value)), contextlib.suppress(ValueError):
        SVC(C=100, verbose=True).fit(X, np.arange(len(X)) % shape[1])
    assert_array_equal(X, value)


def windows(rows, features):
    """A large table in little memory, with labels that it cannot predict."""
    random = np.random.default_rng(0)
    return sliding_window_view(random.normal(size=rows + features - 1), features), random.integers(
        2, size=rows
    )


def assert_interruptible(call):
    """A call that ignored signals would let the handler run once, at its end, and never a fourth time."""
    count = itertools.count(1)

    def handler(*_):
        if next(count) == 4:
            raise KeyboardInterrupt

    def interrupted_call():
        call()
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    before = signal.signal(signal.SIGINT, handler)
    timer = threading.Event()
    try:
        with (
            meanwhile(lambda: timer.wait(0.03) or signal.raise_signal(signal.SIGINT)),
            pytest.raises(KeyboardInterrupt),
        ):
            interrupted_call()
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (LDA(), (2_000_000, 1000)),
        (LDA(), (4000, 12_000)),
        (QDA(), (2_000_000, 1000)),
        (SVC(C=100), (200_000, 20)),
        (SVC(kernel="linear"), (60_000, 400)),
        (SVC(probability=True), (200_000, 20)),
        (SVCCV(), (20_000, 20)),
    ],
    ids=repr,
)
def test_ctrl_c_stops_a_fit_and_leaves_the_model_as_it_was(model, shape):
    before = model.fit(*whole_numbers()).to_bytes()
    X, y = windows(*shape)
    assert_interruptible(lambda: model.fit(X, y))
    assert model.to_bytes() == before


@pytest.mark.parametrize(
    ("model", "method"), [(QDA(), "predict"), (QDA(), "mahalanobis"), (SVC(), "decision_function")]
)
def test_ctrl_c_stops_scoring(model, method):
    model.fit(*windows(1500, 400))
    X, _ = windows(3_000_000, 400)
    assert_interruptible(lambda: getattr(model, method)(X))


@pytest.mark.parametrize(
    ("shape", "call"),
    [
        ((100_000, 1000), lambda X, y: out_of_fold(QDA(), X, y, cv="loo")),
        ((400, 5000), lambda X, y: out_of_fold(LDA(), X, y, cv="loo")),
        ((2_000_000, 1000), lambda X, y: LDA().partial_fit(X, y)),
        ((100_000, 20), lambda X, y: out_of_fold(SVC(), X, y)),
        ((60_000, 20), lambda X, y: leave_pair_out_auc(LDA(), X, y)),
        ((100_000, 1), lambda X, y: metrics.auc_interval(y, X, method="bootstrap", n_resamples=100_000)),
    ],
)
def test_ctrl_c_stops_evaluation(shape, call):
    X, y = windows(*shape)
    assert_interruptible(lambda: call(X, y))
