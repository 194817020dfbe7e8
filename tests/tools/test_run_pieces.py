"""Pieces and batches give the results of the whole array."""

import itertools
import os
import resource

import numpy as np
import pytest

STATISTICS = "sum,var,max,argmax"
AXES = [axes for count in range(4) for axes in itertools.combinations(range(3), count)]


def save(path, x, order="C", byte_order="<"):
    np.save(path, x.astype(x.dtype.newbyteorder(byte_order), order=order))


def with_ties(shape):
    return np.random.default_rng(3).integers(0, 30, shape) / 7 + 1000


def check(folder, x, axes):
    rest = range(x.ndim - len(axes), x.ndim)
    rows = np.moveaxis(x, axes, rest).reshape(*np.delete(x.shape, axes), -1).astype(np.longdouble)
    for name in STATISTICS.split(","):
        expected = np.asarray(getattr(rows, name)(-1), "f8")
        found = np.load(folder / f"{name}.npy").astype("f8")
        np.testing.assert_allclose(found, expected, 1e-13, err_msg=name, strict=True)


@pytest.mark.parametrize("axes", AXES, ids=str)
@pytest.mark.parametrize(("order", "byte_order", "size"), [("C", ">", 600), ("F", "<", 2500)])
def test_any_axes_in_pieces(run, tmp_path, axes, order, byte_order, size):
    x = with_ties((7, 10, 13))
    save(tmp_path / "x", x, order, byte_order)
    run(STATISTICS, "x.npy", "--axes", axes, "--piece-bytes", size, "-o", "out")
    check(tmp_path / "out", x, axes)


@pytest.mark.parametrize("axes", [(0,), (1, 2), (0, 1, 2), (2,)], ids=str)
@pytest.mark.parametrize("size", [900, 10**6])
def test_files_are_batches(run, tmp_path, axes, size):
    x = with_ties((8, 9, 10))
    forms = zip("abcd", np.split(x, [0, 2, 7], axes[0]), "CCFC", "<><<", strict=True)
    for name, *form in forms:
        save(tmp_path / name, *form)
    files = [f"{name}.npy" for name in "abcd"]
    run(STATISTICS, *files, "--axes", axes[::-1], "--piece-bytes", size, "-o", "out")
    check(tmp_path / "out", x, axes)


def test_more_files_than_descriptors(run, tmp_path):
    for i in range(1100):
        np.save(tmp_path / f"{i}", np.int32([i % 1050]))
    files = [f"{i}.npy" for i in range(1100)]
    found = run(
        "argmax", *files, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (50, 50))
    )
    assert found == "# argmax i64 ()\n1049\n"


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("size", [40, 10**6])
@pytest.mark.parametrize(
    ("op", "reference"),
    [
        ("tile(multiples=[2,1,3,2])", lambda x: np.tile(x, (2, 1, 3, 2))),
        ("tile(multiples=[2,0,1])", lambda x: np.tile(x, (2, 0, 1))),
        ("broadcast(shape=[2,6,5,10])", lambda x: np.broadcast_to(x, (2, 6, 5, 10))),
        ("tile_gradient(multiples=[3,1,2])", lambda x: x.reshape(3, 2, 1, 2, 5).sum((0, 3))),
        ("broadcast_gradient(shape=[10])", lambda x: x.sum((0, 1))),
    ],
)
def test_other_ops_in_pieces(run, tmp_path, op, reference, order, size):
    x = np.arange(60.0).reshape(6, 1, 10)
    save(tmp_path / "x", x, order)
    run(op, "x.npy", "--piece-bytes", size, "-o", "out")
    (path,) = (tmp_path / "out").iterdir()
    np.testing.assert_array_equal(np.load(path), reference(x), strict=True)


def test_parts_print_as_the_whole_does(run, tmp_path):
    save(tmp_path / "x", with_ties((50, 3, 41)), "F")
    typed = ["min,argmin", "x.npy", "--axis", 1]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    assert run(*typed, "--piece-bytes", 3000, env=environment) == run(*typed)
    assert os.listdir(tmp_path) == ["x.npy"]


def test_sums_of_nothing_in_parts(run, tmp_path):
    np.save(tmp_path / "x", np.zeros((0, 5)))
    found = run("sum", "x.npy", "x.npy", "--axis", 0, "--piece-bytes", 16)
    assert found == "# sum f64 (5)\n0 0 0 0 0\n"


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (np.ones((2, 4)), "axis 1 has extent 4, but that of a.npy has 3"),
        (np.ones(3), "rank 1, but a.npy has rank 2"),
        (np.ones((2, 3), "f4"), "holds f32, but a.npy holds f64"),
    ],
)
def test_a_file_that_does_not_fit_is_named(run, tmp_path, odd, cause):
    np.save(tmp_path / "a", np.ones((2, 3)))
    np.save(tmp_path / "odd", odd)
    message = run.refuses("sum", "a.npy", "a.npy", "odd.npy", "--axis", 0, "-o", "out")
    assert message.startswith("jit-run: odd.npy: ")
    assert cause in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("op", ["tile(multiples=[2])", "sum(axes=[])"])
def test_batches_need_a_reduced_axis(run, tmp_path, op):
    np.save(tmp_path / "a", np.ones(3))
    assert "joined along a reduced axis" in run.refuses(op, "a.npy", "a.npy")
