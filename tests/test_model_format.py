"""Model files of every released format open, and no other bytes do."""

import errno
import json
import os
import signal
import struct
import subprocess
import sys
import threading
from pathlib import Path

import hanbetsu
import numpy as np
import pytest

FILES = sorted(Path(__file__).parent.glob("model_files/v*/*.hbt"))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")


def released(name):
    return Path(__file__).parent / "model_files" / "v1" / f"{name}.hbt"


def test_there_is_a_file_for_every_estimator():
    names = {type(hanbetsu.load(path)).__name__ for path in FILES}
    assert names == {"LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis", "SVC", "SVCCV"}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_file_gives_its_recorded_answers(path):
    record = json.loads(path.with_suffix(".json").read_text())
    model = hanbetsu.load(path)
    saved_again = hanbetsu.load(model.to_bytes())
    assert type(model).__name__ == record["estimator"]
    assert model.predict(record["X"]).tolist() == record["answers"].pop("predict")
    for method, expected in record["answers"].items():
        values = getattr(model, method)(record["X"])
        np.testing.assert_allclose(values, expected, rtol=1e-9, atol=1e-12)
        np.testing.assert_array_equal(getattr(saved_again, method)(record["X"]), values)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_manual_names_every_array(path):
    manual = (Path(__file__).parents[1] / "docs" / "model-file.md").read_text(encoding="utf-8")
    data, at = path.read_bytes(), 24
    while at < len(data) - 8:
        _, name_size, _, payload_size = struct.unpack_from("<4Q", data, at)
        assert f"`{data[at + 32 : at + 32 + name_size].decode()}`" in manual
        at += 32 + (name_size + 7) // 8 * 8 + (payload_size + 7) // 8 * 8
    assert at == len(data) - 8


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: data + bytes(8), "should have"),
        (lambda data: data.replace(b"\r\n", b"\n"), "not a hanbetsu model"),
        (lambda data: data[:8] + struct.pack("<Q", 2) + data[16:], "newer.*Upgrade"),
        (lambda data: data[:16] + struct.pack("<Q", 2**60) + data[24:], "should have"),
        (lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:], "checksum"),
    ],
)
def test_a_spoilt_file_is_refused_with_its_cause(spoil, cause, tmp_path):
    data = spoil(released("qda_costs").read_bytes())
    (tmp_path / "model").write_bytes(data)
    for source in (data, tmp_path / "model"):
        with pytest.raises(ValueError, match=cause):
            hanbetsu.load(source)


def test_the_systems_failures_are_os_errors(tmp_path):
    model = hanbetsu.load(released("qda_costs"))
    with pytest.raises(FileNotFoundError):
        hanbetsu.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError):
        model.save(tmp_path / "absent" / "model")
    for call in (hanbetsu.load, model.save):
        with pytest.raises(IsADirectoryError):
            call(tmp_path)
    assert not list(tmp_path.iterdir())


@posix_only
def test_saving_follows_a_link_and_keeps_permissions(tmp_path):
    model = hanbetsu.load(released("qda_costs"))
    target, link = tmp_path / "模型.hbt", tmp_path / "current"
    target.touch(0o600)
    link.symlink_to(target)
    model.save(link)
    assert link.is_symlink()
    assert target.read_bytes() == model.to_bytes()
    assert target.stat().st_mode & 0o777 == 0o600


@posix_only
def test_a_pipe_is_neither_waited_for_nor_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for call in (hanbetsu.load, hanbetsu.load(released("qda_costs")).save):
        with pytest.raises(ValueError, match="not an ordinary file"):
            call(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


@posix_only
@pytest.mark.parametrize("killed", [False, True])
def test_a_full_disk_or_a_kill_leaves_the_old_file_whole(killed, tmp_path):
    path = tmp_path / "model"
    path.write_bytes(old := released("lda_named").read_bytes())
    program = f"""
import resource, signal, sys, hanbetsu
model = hanbetsu.load(sys.argv[1])
model.to_bytes()
signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if killed else "SIG_IGN"})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
try:
    model.save(sys.argv[2])
except OSError as error:
    sys.exit(error.errno)
"""
    status = subprocess.run([sys.executable, "-c", program, released("qda_costs"), path]).returncode
    assert status == (-signal.SIGXFSZ if killed else errno.EFBIG)
    assert path.read_bytes() == old
    assert killed or list(tmp_path.iterdir()) == [path]


@posix_only
def test_a_reader_never_sees_a_save_half_done(tmp_path):
    path = tmp_path / "model"
    models = [hanbetsu.load(released(name)) for name in ("lda_named", "qda_wide")]
    models[0].save(path)
    writer = threading.Thread(target=lambda: [model.save(path) for model in models * 20])
    writer.start()
    seen = {hanbetsu.load(path).n_features_in_}
    while writer.is_alive():
        seen.add(hanbetsu.load(path).n_features_in_)
    assert seen <= {model.n_features_in_ for model in models}
