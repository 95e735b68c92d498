import datetime
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hanbetsu._input import encode_labels, read_labels, read_training
from numpy.testing import assert_array_equal

WORDS = [
    "良品",
    "defect",
    "",
    "Ünïcode",
    "дефект",
    "a",
    "ab",
    "abcd",
    "abcde",
    "🙂",
    "a rather long label, no. 1",
]
POOLS = [
    np.array([0, 1]),
    np.array([-1, 1], np.int8),
    np.array([True, False]),
    np.array([-128, 127, 0, 5]),
    np.array([-129, 128, 0, 5], np.int16),
    np.array([255, 0, 128], np.uint8),
    np.array([-4096, 4095, 0, 300]),
    np.array([-4097, 4096, 0, 300], np.int16),
    np.array([4095.0, -0.0, -4095.0]),
    np.arange(1000, dtype=np.uint16),
    np.array([2**63 - 1, 2**63 - 2, -(2**63), 0]),
    np.array([2**64 - 1, 2**64 - 2, 3], np.uint64),
    np.array([0.0, -0.0, 1.0, -3.0]),
    np.array([1e300, -1e300, -0.0, 0.0, 2.0**53]),
    np.array([1, 2, 3000], np.float32),
    np.arange(3000) * 7,
    np.array(WORDS),
    np.array([word.encode() for word in WORDS]),
    np.array(WORDS, object),
    np.array(["2020-01-01", "1960-05-05"], "M8[D]"),
    np.array([datetime.date(2020, 1, 1), datetime.date(1960, 5, 5)]),
]


def assert_encodes(labels, plain):
    classes, codes = encode_labels(labels)
    expected_classes, expected_codes = np.unique(plain, return_inverse=True)
    assert classes.tolist() == expected_classes.tolist()
    assert_array_equal(codes, expected_codes)
    return classes


@pytest.mark.parametrize("n", [0, 1, 7, 150_001])
@pytest.mark.parametrize("pool", POOLS, ids=lambda pool: str(pool.dtype))
def test_labels_are_numbered_as_numpy_does(pool, n):
    labels = pool[np.random.default_rng(n).integers(len(pool), size=n)]
    assert assert_encodes(labels, labels).dtype == pool.dtype
    assert_encodes(labels[::-3], labels[::-3])
    assert_encodes(labels.astype(labels.dtype.newbyteorder()), labels)


@pytest.mark.parametrize("rare", [-1, 2, 1000])
@pytest.mark.parametrize("row", [0, 32_767, 32_768, 199_999])
def test_a_class_with_one_row_is_found(rare, row):
    labels = np.arange(200_000) % 2
    labels[row] = rare
    assert_encodes(labels, labels)


def test_strings_that_differ_in_one_byte_stay_distinct():
    words = [
        "a" * i + middle + "a" * (size - i) for size in range(40) for i in range(size + 1) for middle in "ab"
    ]
    for labels in (pl.Series(words * 2), pd.Series(words * 2), np.array(words * 2), words):
        assert_encodes(labels, list(labels))


@pytest.mark.parametrize("odd", ["ab\0", np.str_("ab"), "ab"])
def test_separate_string_objects_are_told_apart_by_their_characters(odd):
    # In Python's memory, several of these have the same bytes.
    words = ["ab", "\u6261", "a\0b", "aĀ", "a\0\0\1", "\U00010061", "a\1", "é", "éé", "\ud800"]
    labels = ["".join(list(word + " "))[:-1] for word in words * 100] + [odd]
    for form in (labels, np.array(labels, object), np.array(labels[::-1], object)[::-1]):
        assert_encodes(form, np.array(labels, object))


def test_equal_objects_at_different_addresses_are_one_class():
    labels = [1000, int("1000"), 7, 1000.0] * 200
    assert_encodes(labels, labels)


def test_chunks_of_categories_may_have_different_dictionaries():
    def chunk(indices, words):
        return pa.DictionaryArray.from_arrays(pa.array(indices, pa.int8()), words)

    chunks = [
        chunk([0, 2, 1, 0], ["z", "b", "a"])[1:],
        chunk([], ["q"]),
        chunk([1, 0, 3], ["z", "b", "unused", "z"]),
    ]
    assert_encodes(pa.chunked_array(chunks), list("abzbzz"))
    assert_encodes(chunks[2], list("bzz"))
    with pytest.raises(ValueError, match="row 1"):
        encode_labels(chunk([0, 1], ["a", None]))


@pytest.mark.parametrize("n", [5, 8000, 8001])
def test_polars_categories_that_other_columns_share(n):
    other = pl.Series(["unused", "z", "m"], dtype=pl.Categorical)
    words = np.array(["m", "z", "a"])[np.arange(n + 1) % 3]
    assert_encodes(pl.Series(words, dtype=other.dtype)[1:], words[1:])


def in_chunks(values):
    return pa.chunked_array([pa.array(values[:5]), pa.array(values[2:])[3:]])


CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "nested list": lambda values: [[value] for value in values],
    "objects": lambda values: np.array(values, object),
    "pandas": pd.Series,
    "pandas index": pd.Index,
    "pandas column": lambda values: pd.DataFrame({"y": values}),
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas nullable": lambda values: pd.Series(pd.array(values)),
    "pandas arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(in_chunks(values))),
    "pandas categorical": lambda values: pd.Series(values, dtype="category"),
    "polars": pl.Series,
    "polars in chunks": lambda values: pl.Series(values[:5]).append(pl.Series(values[2:])[3:]),
    "polars column": lambda values: pl.DataFrame({"y": values}),
    "arrow": pa.array,
    "arrow in chunks": in_chunks,
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("pool", [WORDS, [True, False], [2**60 + 1, 2**60, -4], [2.0, -1.0]], ids=repr)
@pytest.mark.parametrize("n", [30, 3000])
def test_every_container_gives_the_same_classes(container, pool, n):
    values = [pool[i] for i in np.random.default_rng(0).integers(len(pool), size=n)]
    classes = assert_encodes(CONTAINERS[container](values), np.array(values))
    assert type(classes.tolist()[0]) is type(pool[0])


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("pool", [["a", "b"], [True, False], [3, 4], [2.0, -1.0]], ids=repr)
def test_a_missing_label_is_refused_by_row(container, pool):
    with pytest.raises(ValueError, match="row 8"):
        encode_labels(CONTAINERS[container]([*pool * 4, None, *pool]))


@pytest.mark.parametrize(
    "labels",
    [
        pd.Categorical(["b", "c", "a", "b"], categories=["c", "unused", "b", "a"], ordered=True),
        pl.Series(["b", "c", "a", "b"], dtype=pl.Enum(["c", "unused", "b", "a"])),
        pl.Series(["b", "c", "a", "b"], dtype=pl.Categorical),
    ],
)
def test_categories_are_sorted_and_unused_ones_left_out(labels):
    assert_encodes(labels, ["b", "c", "a", "b"])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0.0, 0.5], "continuous"),
        (np.array([0, 1.5], object), "continuous"),
        (pd.Categorical([0.5, 1.5]), "continuous"),
        ([0.0, np.nan], "NaN at row 1"),
        ([0.0, np.inf], "infinity at row 1"),
        (["a", np.nan], "row 1"),
        ([np.nan, "a"], "row 0"),
        (["a", pd.NA], "row 1"),
        (np.array(["2020", "NaT"], "M8[Y]"), "row 1"),
        (np.ma.masked_equal([0, 1, 9], 9), "row 2"),
        (["a", 1], "int, str"),
        ([1, "a"], "int, str"),
        (["a", ["b"]], "single label"),
        (np.eye(3), "1d array"),
        ([1j, 2j], "Complex"),
        (3, "1d array"),
    ],
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        encode_labels(labels)


def test_large_integers_in_a_list_stay_distinct():
    labels = [2**63 + 1, 2**63, -1]
    assert encode_labels(labels)[0].tolist() == sorted(labels)


def test_numeric_labels_are_read_in_place_and_others_as_class_numbers():
    numbers = np.array([5, 3])
    assert read_labels(numbers, "y")[0] is numbers
    assert np.shares_memory(read_labels(pd.Series(numbers, copy=False), "y")[0], numbers)
    values, classes = read_labels(pd.Categorical([5, 3]), "y")
    assert (values.tolist(), classes) == ([5, 3], None)
    values, classes = read_labels(["b", "a"], "y")
    assert (values.tolist(), classes.tolist()) == ([1, 0], ["a", "b"])


def test_a_class_without_weight_is_left_out():
    data = read_training(np.zeros((5, 1)), list("abcab"), [1, 0, 2, 0, 0])
    assert data.classes.tolist() == ["a", "c"]
    assert data.codes[[0, 2]].tolist() == [0, 1]


def test_given_classes_set_the_numbering():
    classes = np.array(["a", "b", "c"])
    assert read_training(np.zeros((2, 1)), ["c", "a"], classes=classes).codes.tolist() == [2, 0]
    with pytest.raises(ValueError, match="'d', which is not among the classes"):
        read_training(np.zeros((2, 1)), ["d", "a"], classes=classes)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX timers")
def test_a_signal_handler_may_read_labels_during_a_long_call():
    program = """
import signal, sys
from hanbetsu import metrics

labels = ["a", "b"] * 100_000
signal.signal(signal.SIGALRM, lambda *_: sys.exit(int(metrics.confusion_matrix(labels, labels)[0, 1])))
signal.setitimer(signal.ITIMER_REAL, 0.1)
metrics.auc_interval([0, 1] * 5000, range(10_000), method="bootstrap", n_resamples=10**7)
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=30).returncode == 0
