"""Each stated limit is taken, and what is beyond it is refused with little memory."""

import numpy as np
import pytest

RANK_64 = "x".join(["1"] * 64)


def sparse(path, start, size):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


def npy_start(shape, length):
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}".ljust(length)
    return b"\x93NUMPY\2\0" + length.to_bytes(4, "little") + header.encode()


def test_rank(dump, run, tmp_path, capped):
    assert dump("sum", "--shape", RANK_64)
    for shape in RANK_64 + "x1", "1x" * 50_000 + "1":
        assert "more than 64" in dump.refuses("sum", "--shape", shape, preexec_fn=capped)
    (tmp_path / "x.npy").write_bytes(npy_start((1,) * 64, 500) + b"\7")
    assert run("sum", "x.npy") == "# sum u64 ()\n7\n"
    (tmp_path / "x.npy").write_bytes(npy_start((1,) * 65, 500) + b"\7")
    assert "more than 64" in run.refuses("sum", "x.npy", preexec_fn=capped)


def test_element_count(dump, run, bench, tmp_path, capped):
    assert dump("sum", "--shape", 2**48)
    assert str(2**48) in dump.refuses("sum", "--shape", 2**48 + 1, preexec_fn=capped)
    assert "it needs" in bench.refuses("sum", "--shape", 2**48, preexec_fn=capped)
    np.save(tmp_path / "x", np.ones(2, "u1"))
    tile = ["tile", "x.npy", "--multiples", 2**47 + 1, "-o", "out"]
    assert str(2**48) in run.refuses(*tile, preexec_fn=capped)
    assert not (tmp_path / "out").exists()


def test_op_text_length(dump, capped):
    def text(length):
        return "sum(".ljust(length - 1) + ")"

    assert dump(text(8191), "--shape", 4) == dump("sum", "--shape", 4)
    for length in 8192, 100_000:
        assert "8191" in dump.refuses(text(length), "--shape", 4, preexec_fn=capped)


def test_header_length(run, tmp_path, capped):
    (tmp_path / "x.npy").write_bytes(npy_start((), 10_000) + b"\7")
    assert run("sum", "x.npy") == "# sum u64 ()\n7\n"
    for length in 10_001, 2**32 - 1:
        sparse(tmp_path / "x.npy", b"\x93NUMPY\2\0" + length.to_bytes(4, "little"), length + 13)
        assert "limit is 10000" in run.refuses("sum", "x.npy", preexec_fn=capped)


@pytest.mark.parametrize(
    ("line", "count", "cause"),
    [
        (b"a\tsum\tf32\t4".ljust(4096) + b"\n", 1, None),
        (b"a\tsum\tf32\t4".ljust(4097) + b"\n", 1, "limit is 4096"),
        (b"x", 20_000_000, "limit is 4096"),
        (b"a\tsum\tf32\t4\n", 10_000, None),
        (b"a\tsum\tf32\t4\n", 1_000_000, "10000"),
    ],
    ids=["longest line", "longer line", "no line ending", "most workloads", "more workloads"],
)
def test_suite_size(bench, tmp_path, capped, line, count, cause):
    (tmp_path / "suite").write_bytes(line * count)
    if cause:
        assert cause in bench.refuses("--suite", "suite", "--list", preexec_fn=capped)
    else:
        assert bench("--suite", "suite", "--list").count("\n") == count
