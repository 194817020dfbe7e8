"""Long runs: bounded memory, progress, files that change, and interrupts."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

ADDRESS_CAP = 384 << 20  # about half of it goes to LLVM's libraries
RESIDENT_CAP = 192 << 20
COUNT = 4 * ADDRESS_CAP // 8

# A child's peak starts from its parent's size, so the parent is a small one.
UNDER_CAP = f"""
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_AS, ({ADDRESS_CAP}, {ADDRESS_CAP}))
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def sparse_file(path, shape, order="C", dtype="<f8"):
    """Zeros but for 500 values, which are returned with their indices."""
    x = np.lib.format.open_memmap(path, "w+", dtype, shape, fortran_order=order == "F")
    random = np.random.default_rng(4)
    places = random.choice(x.size, 500, replace=False)
    values = (random.random(500) + 1).astype(dtype)
    with path.open("r+b") as file:
        for i, place in enumerate(places):
            os.pwrite(file.fileno(), values[i : i + 1].tobytes(), x.offset + place * x.itemsize)
    return np.unravel_index(places, shape, order), values


def run_under_cap(run, *arguments):
    if re.search(rb"__[atm]san_init", run.path.read_bytes()):
        pytest.skip("a sanitizer reserves terabytes of address space")
    command = [sys.executable, "-c", UNDER_CAP, run.path, *arguments, "--threads", 2, "-o", "out"]
    peak = int(subprocess.check_output(list(map(str, command)), cwd=run.folder))
    assert peak < RESIDENT_CAP


@pytest.mark.parametrize(
    ("shape", "order", "dtype", "axis"),
    [
        ((2, COUNT // 2), "C", "<f8", 1),  # one row is twice the cap
        ((COUNT // 4096, 4096), "F", ">f8", 1),
        ((256, COUNT // 256), "C", "<f8", 0),  # the states of all results exceed a piece
    ],
)
def test_file_four_times_the_cap(run, tmp_path, shape, order, dtype, axis):
    index, values = sparse_file(tmp_path / "x.npy", shape, order, dtype)
    run_under_cap(run, "var,argmax", "x.npy", "--axis", axis)

    kept = index[1 - axis]
    sums, squares = np.zeros((2, shape[1 - axis]), np.longdouble)
    np.add.at(sums, kept, values)
    np.add.at(squares, kept, values.astype(np.longdouble) ** 2)
    var = squares / shape[axis] - (sums / shape[axis]) ** 2
    np.testing.assert_allclose(np.load(tmp_path / "out/var.npy"), var.astype("f8"), 1e-13)
    argmax = np.zeros(len(var), int)
    for i in np.argsort(values):
        argmax[kept[i]] = index[axis][i]
    np.testing.assert_array_equal(np.load(tmp_path / "out/argmax.npy"), argmax)


def test_operands_larger_than_the_cap(run, tmp_path):
    shape = (2, ADDRESS_CAP // 8)
    index, weights = sparse_file(tmp_path / "w.npy", shape, dtype=">f8")
    np.lib.format.open_memmap(tmp_path / "x.npy", "w+", "u1", shape)
    mask = np.lib.format.open_memmap(tmp_path / "m.npy", "w+", bool, shape[1:])
    mask[index[1][::2]] = True
    mask.flush()
    flags = ["--axis", 1, "--where", "m.npy", "--weights", "w.npy"]
    run_under_cap(run, "mean,weight_sum", "x.npy", *flags)
    expected = np.bincount(index[0], weights * mask[index[1]])
    np.testing.assert_allclose(np.load(tmp_path / "out/weight_sum.npy"), expected, 1e-13)


def test_quantiles_of_a_file_four_times_the_cap(run, tmp_path):
    shape = (COUNT // 4096, 4096)
    (rows, _), values = sparse_file(tmp_path / "x.npy", shape)
    run_under_cap(run, "quantile", "x.npy", "--q", "0.5,1", "--axis", 1)
    greatest = np.zeros(shape[0])
    np.maximum.at(greatest, rows, values)
    np.testing.assert_array_equal(np.load(tmp_path / "out/quantile_1.npy"), greatest)
    assert not np.load(tmp_path / "out/quantile_0.5.npy").any()


def test_result_larger_than_the_resident_cap(run, tmp_path):
    index, values = sparse_file(tmp_path / "x.npy", (5000, 2, 5300), "F")
    run_under_cap(run, "sum", "x.npy", "--axis", 1)
    found = np.load(tmp_path / "out/sum.npy", "r")
    assert found.nbytes > RESIDENT_CAP
    assert np.count_nonzero(found) == len(values)
    np.testing.assert_array_equal(found[index[0], index[2]], values)
    (tmp_path / "out/sum.npy").unlink()


def test_normalisation_larger_than_the_resident_cap(run, tmp_path):
    shape = (RESIDENT_CAP // 4000 + 1, 1000)
    index, values = sparse_file(tmp_path / "x.npy", shape, dtype="<f4")
    run_under_cap(run, "normalize", "x.npy", "--p", 1, "--with-stats")
    lengths = np.bincount(index[0], values, shape[0])
    np.testing.assert_allclose(np.load(tmp_path / "out/length.npy")[:, 0], lengths, 1e-6)
    found = np.load(tmp_path / "out/normalize.npy", "r")
    assert np.count_nonzero(found) == len(values)
    np.testing.assert_allclose(found[index], values / lengths[index[0]], 1e-6)
    (tmp_path / "out/normalize.npy").unlink()


def test_progress_shows_on_a_terminal(run, tmp_path):
    np.save(tmp_path / "x", np.ones(400))
    screen, terminal = pty.openpty()
    done = run.run("sum", "x.npy", "--piece-bytes", 800, stderr=terminal)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # which is how a terminal ends
        while text := os.read(screen, 1000):
            shown += text
    os.close(screen)
    assert done.stdout == "# sum f64 ()\n400\n"
    assert re.fullmatch(rb"\rjit-run: 25%\rjit-run: 50%\rjit-run: 75%\r +\r", shown)


def default_signals():
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


@contextlib.contextmanager
def midway(tool):
    """A run of minutes, once it has begun its draft."""
    if tool.name == "jit-run":
        np.lib.format.open_memmap(tool.folder / "x.npy", "w+", "f8", (1 << 35,))
        arguments = ["sum", "x.npy", "-o", "out"]
    else:
        arguments = ["sum", "--shape", "100", "--time", "3600000", "-o", "sum.npy"]
    with subprocess.Popen(
        [tool.path, *arguments],
        cwd=tool.folder,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=default_signals,
    ) as process:
        try:
            while not list(tool.folder.rglob("sum.npy.*")):
                assert process.poll() is None
                time.sleep(0.01)
            yield process
        finally:
            process.kill()
            (tool.folder / "x.npy").unlink(missing_ok=True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("tool", ["run", "bench"], indirect=True)
def test_interrupt_leaves_nothing(tool, tmp_path, number):
    with midway(tool) as process:
        process.send_signal(number)
        assert process.wait() == -number
    assert os.listdir(tmp_path) == []


def test_file_that_shrinks(run, tmp_path):
    with midway(run) as process:
        os.truncate(tmp_path / "x.npy", 1000)
        assert process.wait() == 1
        assert process.stderr.read() == "jit-run: x.npy: it shrank while it was being read\n"
    assert os.listdir(tmp_path) == []
