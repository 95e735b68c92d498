"""What can only be seen in a process of its own: imports, instruction sets, fork and memory."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hanbetsu import build_info

TESTS = Path(__file__).parent
LEVELS = ["baseline", "avx2", "avx512"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's fork and memory accounting")


def run(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=TESTS, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def run_code(code, **environment):
    return run("-c", textwrap.dedent(code), **environment)


def test_only_numpy_is_loaded():
    code = """
        import pickle, sys, numpy, numpy.random
        before = set(sys.modules)
        import hanbetsu
        X, y = numpy.random.default_rng(0).normal(size=(30, 2)), ["a", "b"] * 15
        for make in (hanbetsu.LinearDiscriminantAnalysis, hanbetsu.SVC, hanbetsu.SVCCV):
            model = pickle.loads(pickle.dumps(make().fit(X, y)))
            hanbetsu.metrics.roc_auc_score(y, model.decision_function(X), pos_label="b")
        print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
    """
    assert set(run_code(code).split()) <= {"hanbetsu", "numpy"}


@pytest.mark.parametrize("imports", ["hanbetsu, threadpoolctl", "threadpoolctl, hanbetsu"])
def test_threadpoolctl_sees_and_limits_the_threads(imports):
    code = f"""
        import {imports}
        hanbetsu.set_num_threads(3)
        with threadpoolctl.threadpool_limits(1):
            print(hanbetsu.get_num_threads())
        pools = threadpoolctl.threadpool_info()
        print(*(pool["num_threads"] for pool in pools if pool["user_api"] == "hanbetsu"))
    """
    assert run_code(code).split() == ["1", "3"]


def test_the_environment_caps_the_threads():
    assert run_code("import hanbetsu; print(hanbetsu.get_num_threads())", OMP_NUM_THREADS="1") == "1"


@pytest.mark.timeout(900)
@pytest.mark.parametrize("level", LEVELS[: LEVELS.index(build_info()["simd"])])
def test_the_numerical_tests_pass_at_each_lower_simd_level(level):
    assert run_code("import hanbetsu; print(hanbetsu.build_info()['simd'])", HANBETSU_SIMD=level) == level
    areas = ("discriminant", "svm", "metrics", "model")
    files = sorted(path.name for area in areas for path in TESTS.glob(f"test_{area}*.py"))
    assert " passed" in run("-m", "pytest", "-qx", "-p", "no:cacheprovider", *files, HANBETSU_SIMD=level)


@on_linux
def test_a_forked_child_fits_with_threads_even_if_the_parent_was_fitting():
    code = """
        import os, signal, threading, hanbetsu
        from estimators import whole_numbers
        hanbetsu.set_num_threads(3)
        X, y = whole_numbers(100_000, features=10)
        def fit():
            return hanbetsu.QuadraticDiscriminantAnalysis().fit(X, y).to_bytes()
        def keep_fitting():
            while not done.is_set():
                fit()
        expected, done = fit(), threading.Event()
        busy = threading.Thread(target=keep_fitting)
        busy.start()
        for _ in range(10):
            if (child := os.fork()) == 0:
                signal.alarm(60)
                os._exit(0 if fit() == expected and len(os.listdir("/proc/self/task")) > 1 else 1)
            print(os.waitpid(child, 0)[1])
        done.set()
    """
    assert run_code(code).split() == ["0"] * 10


@on_linux
def test_memory_stays_flat_over_many_cycles():
    code = """
        import contextlib, resource, numpy, hanbetsu
        from estimators import MAKERS, whole_numbers
        X, y = whole_numbers(20, classes=2)
        spoilt = numpy.where(X == X[-1, -1], numpy.nan, X)
        models = [MAKERS[name]() for name in ("LDA", "QDA", "SVC")]
        for cycles in (1000, 5000):
            for cycle in range(cycles):
                labels = numpy.array([f"a{cycle}", f"b{cycle}"], object)[y]
                model = models[cycle % 3].fit(X.copy(), labels, numpy.ones(20))
                hanbetsu.metrics.roc_auc_score(y, hanbetsu.load(model.to_bytes()).decision_function(X))
                hanbetsu.metrics.confusion_matrix(labels, model.predict(X))
                with contextlib.suppress(ValueError):
                    model.fit(spoilt, y)
            print(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize())
    """
    warm, later = map(int, run_code(code).split())
    assert later - warm < 400_000  # Under 80 bytes a cycle.


@on_linux
def test_under_a_memory_cap_calls_fail_and_the_interpreter_lives():
    code = """
        import resource, numpy, hanbetsu
        from estimators import MAKERS, whole_numbers
        from numpy.lib.stride_tricks import sliding_window_view
        hanbetsu.set_num_threads(2)
        values = numpy.random.default_rng(0).normal(size=8_000_000)
        X, y = sliding_window_view(values, 4000)[:40_000], numpy.arange(40_000) % 2
        small = whole_numbers()
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 60_000_000, resource.RLIM_INFINITY))
        calls = [lambda make=make: make().fit(X, y) for make in MAKERS.values()]
        for call in [*calls, lambda: hanbetsu.metrics.roc_curve(values > 0, values, drop_intermediate=False)]:
            try:
                call()
            except MemoryError:
                print(all(make().fit(*small).score(*small) > 0.8 for make in MAKERS.values()))
    """
    assert run_code(code).split() == ["True"] * 5


@on_linux
def test_no_memory_cap_ends_the_process_even_where_threads_barely_start():
    code = """
        import os, resource, hanbetsu
        from problems import overlapping
        hanbetsu.set_num_threads(1)
        X, y = overlapping(1200, 150, 3)
        def work():
            model = hanbetsu.QuadraticDiscriminantAnalysis().fit(X, y)
            return hanbetsu.load(model.to_bytes()).predict_proba(X).tobytes()
        expected = work()
        stack = resource.getrlimit(resource.RLIMIT_STACK)[0]
        for room in [*range(0, 40 << 20, 2 << 20), *range(stack, stack + (64 << 10), 4 << 10)]:
            if (child := os.fork()) == 0:
                hanbetsu.set_num_threads(4)
                used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
                resource.setrlimit(resource.RLIMIT_AS, (used + room, resource.RLIM_INFINITY))
                try:
                    os._exit(0 if work() == expected else 2)
                except MemoryError:
                    os._exit(3)
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert set(run_code(code).split()) - {"3"} == {"0"}


@pytest.mark.parametrize(("model", "rows"), [("SVC", 60_000), ("LinearDiscriminantAnalysis", 200_000)])
def test_python_exits_cleanly_while_a_daemon_thread_is_fitting(model, rows):
    code = f"""
        import sys, threading, time, hanbetsu
        from problems import overlapping
        model, data = hanbetsu.{model}(), overlapping({rows}, 10, 2)
        def keep_fitting():
            while True:
                model.fit(*data)
        threading.Thread(target=keep_fitting, daemon=True).start()
        time.sleep(0.1)
        class SlowToGo:  # It holds the shutdown open until the thread has asked for Python's lock.
            def __del__(self, sleep=time.sleep):
                sleep(0.2)
        sys.modules["slow_to_go"] = SlowToGo()
        print("done")
    """
    assert run_code(code) == "done"
