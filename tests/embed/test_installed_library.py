"""Programs built against the installed library give Python's answers, bit for bit.

HANBETSU_PREFIX names the installation; `.ci/native static` makes one in build/static/installed.
"""

import json
import os
import subprocess
from pathlib import Path

import hanbetsu
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "embed"
MODEL_FILES = sorted(ROOT.glob("tests/model_files/v*/*.hbt"))

pytestmark = pytest.mark.skipif("HANBETSU_PREFIX" not in os.environ, reason="HANBETSU_PREFIX is not set")


def run(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def as_text(rows):
    return "".join(" ".join(map(repr, row)) + "\n" for row in rows)


def cmake_build(source, folder, prefix):
    run("cmake", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)
    return folder


@pytest.fixture(scope="module")
def prefix():
    return Path(os.environ["HANBETSU_PREFIX"]).resolve()


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    return cmake_build(EXAMPLES, tmp_path_factory.mktemp("examples"), prefix)


def assert_scores_as_python_does(program, path):
    X = json.loads(path.with_suffix(".json").read_text())["X"]
    model = hanbetsu.load(path)
    lines = [line.split("\t") for line in run(program, path, text=as_text(X)).splitlines()]
    expected = getattr(model, "predict_proba", model.decision_function)(X).reshape(len(X), -1)
    assert [label for label, *_ in lines] == list(map(str, model.predict(X)))
    assert [list(map(float, values)) for _, *values in lines] == expected.tolist()


@pytest.mark.parametrize("path", MODEL_FILES, ids=lambda path: path.stem)
def test_the_c_example_scores_as_python_does(examples, path):
    assert_scores_as_python_does(examples / "score", path)


def test_the_c_example_reports_a_bad_row(examples):
    model = ROOT / "tests/model_files/v1/qda_costs.hbt"
    result = subprocess.run([examples / "score", model], input="1 nan 3", capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "NaN at row 0, column 1" in result.stderr


def test_the_cpp_example_fits_as_python_does(examples, tmp_path):
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 4)) + y[:, None]
    table = as_text([label, *row] for label, row in zip(y.tolist(), X.tolist(), strict=True))
    printed = run(examples / "fit", "4", tmp_path / "lda.hbt", tmp_path / "svm.hbt", text=table)
    models = {"lda": hanbetsu.LinearDiscriminantAnalysis(), "svm": hanbetsu.SVC(C=10, standardize=True)}
    for name, model in models.items():
        scores = model.fit(X, y).decision_function(X)
        np.testing.assert_array_equal(hanbetsu.load(tmp_path / f"{name}.hbt").decision_function(X), scores)
        assert f"{name}.hbt: training AUC {hanbetsu.metrics.roc_auc_score(y, scores):.6g}\n" in printed


def test_pkg_config_builds_strict_c(prefix, tmp_path):
    (package,) = prefix.glob("**/hanbetsu.pc")
    flags = run("pkg-config", "--cflags", "--libs", package).split()
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run(
        "cc",
        *strict,
        EXAMPLES / "score.c",
        "-o",
        tmp_path / "score",
        *flags,
        f"-Wl,-rpath,{package.parents[1]}",
    )
    assert run("pkg-config", "--modversion", package).strip() == hanbetsu.build_info()["version"]
    assert_scores_as_python_does(tmp_path / "score", MODEL_FILES[0])


def test_a_cmake_project_needs_no_cpp(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.21)
project(only_c LANGUAGES C)
find_package(hanbetsu REQUIRED)
add_executable(score "{EXAMPLES / "score.c"}")
target_link_libraries(score hanbetsu::hanbetsu)
""")
    assert_scores_as_python_does(cmake_build(tmp_path, tmp_path / "build", prefix) / "score", MODEL_FILES[0])


def test_each_header_stands_alone(prefix):
    headers = sorted((prefix / "include" / "hanbetsu").iterdir())
    assert [path.name for path in headers] == sorted(os.listdir(ROOT / "cpp" / "include" / "hanbetsu"))
    run("c++", "-std=c++20", "-fsyntax-only", f"-I{prefix / 'include'}", "-x", "c++-header", *headers)
