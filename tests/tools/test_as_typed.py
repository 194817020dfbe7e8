"""Arguments as people type them give the clean result, or a message that names the cause."""

import os
import shlex

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def _array(tmp_path):
    np.save(tmp_path / "x", np.float32([[1, 2], [3, np.nan]]))


@pytest.mark.parametrize("blank", [["--axes", ""], ["--axis="], ["--axes", " "]])
def test_empty_axes_reduce_nothing_with_a_warning(run, blank):
    done = run.run("sum", "x.npy", *blank)
    assert (done.returncode, done.stdout) == (0, run("sum", "x.npy", "--axes", "()"))
    assert done.stderr.startswith("jit-run: warning: --axes ")
    assert "'()'" in done.stderr


def test_any_empty_list_warns(dump):
    done = dump.run("sum", "--shape", "")
    assert (done.returncode, done.stdout) == (0, dump("sum", "--shape", "()"))
    assert "warning: --shape " in done.stderr


@pytest.mark.parametrize(
    ("tool", "typed", "flag"),
    [
        ("run", "sum x.npy --axes 0 1", "axes"),
        ("run", "sum --axis=0 1 x.npy", "axes"),
        ("run", "sum x.npy --axes 0 -1", "axes"),
        ("run", "sum x.npy --axes 0, 1", "axes"),
        ("run", "sum x.npy --axes [0, 1]", "axes"),
        ("run", "tile x.npy --multiples 2 3", "multiples"),
        ("dump", "--shape 2 3 sum", "shape"),
        ("bench", "sum --shape 2x3 --strides 3 -1", "strides"),
    ],
    indirect=["tool"],
)
def test_a_list_cut_by_spaces(tool, typed, flag):
    assert f"the list of --{flag}; a list is one argument" in tool.refuses(*typed.split())


def test_a_file_may_be_named_like_a_number(run, tmp_path):
    expected = run("sum", "x.npy", "--axes", 0)
    (tmp_path / "x.npy").rename(tmp_path / "1")
    assert run("sum", "--axes", 0, 1) == expected


@pytest.mark.parametrize("typed", ["min max x.npy", "min, max x.npy", "x.npy max"])
def test_an_op_among_the_files(run, typed):
    assert "'max' is an op and no file" in run.refuses(*typed.split())


def test_a_dash_is_no_input(run, bench):
    assert "standard input" in run.refuses("sum", "-")
    assert "standard input" in run.refuses("sum", "x.npy", "-")
    assert "standard input" in bench.refuses("--suite", "-")


def test_a_dash_is_no_folder(run, tmp_path):
    assert "standard output" in run.refuses("sum", "x.npy", "-o", "-")
    assert os.listdir(tmp_path) == ["x.npy"]
    run("nansum", "x.npy", "-o", "./-")
    assert np.load(tmp_path / "-/sum.npy") == 6


@pytest.mark.parametrize(
    ("typed", "dtype"),
    [
        *[(name, "f16") for name in ["fp16", "FP16", "half", "torch.float16"]],
        *[(name, "f32") for name in ["fp32", "single", "np.float32"]],
        *[(name, "f64") for name in ["fp64", "double", "numpy.double"]],
        ("short", "i16"),
        ("torch.long", "i64"),
    ],
)
def test_other_names_of_types(bench, typed, dtype):
    listed = bench("--list", "sum", "--shape", 4, "--dtype", typed, "--out-dtype", typed)
    assert listed == f"request\tsum --dtype {dtype} --shape 4 --out-dtype {dtype}\n"


@pytest.mark.parametrize(
    ("typed", "meanings"), [("float", "f64 f32"), ("int", "i64 i32"), ("byte", "i8 u8")]
)
def test_ambiguous_types_name_both_meanings(dump, typed, meanings):
    numpy, other = meanings.split()
    assert f"{numpy} in NumPy, but {other}" in dump.refuses("sum", "--shape", 4, "--dtype", typed)


@pytest.mark.parametrize(
    ("tool", "typed"),
    [
        ("run", "argmax x.npy --skip_nan --last_index --out_dtype=i32 --piece_bytes 8"),
        ("run", "sum x.npy --skip --piece 8 --out_ f64"),
        ("bench", "sum --shape 4 --list --cache_hit"),
    ],
    indirect=["tool"],
)
def test_underscores_in_flags(tool, typed):
    assert tool(*typed.split()) == tool(*typed.replace("_", "-").split())


def is_read_in_pieces(run, size):
    """A terminal is shown the progress only if there is more than one piece."""
    screen, terminal = os.openpty()
    assert run.run("sum", "x.npy", "--piece-bytes", size, stderr=terminal).returncode == 0
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    return b"%" in shown


@pytest.mark.parametrize(
    ("sizes", "count"),
    [("1M 1m 1MiB 1Mi '1 MiB' 1024k 1048576B 0.0009765625G", 1 << 20), ("1MB 1000kb", 10**6)],
)
def test_sizes_with_units(run, tmp_path, sizes, count):
    for length in count, count + 1:
        np.save(tmp_path / "x", np.ones(length, "u1"))
        for size in shlex.split(sizes):
            assert is_read_in_pieces(run, size) == (length > count), size


@pytest.mark.parametrize("size", ["1G", "2TiB", 2**63 - 1])
def test_large_sizes(run, size):
    assert run("nansum", "x.npy", "--piece-bytes", size) == "# sum f32 ()\n6\n"


@pytest.mark.parametrize(
    "size", ["", "0", "-1M", "M", "64Q", "1.000", "1,5M", "nan", "0x10", "9999999T", 2**63]
)
def test_bad_sizes(run, size):
    assert f"'{size}' is not a size" in run.refuses("sum", "x.npy", "--piece-bytes", size)
