"""--index-dtype reaches each tool."""

import numpy as np
import pytest

REQUEST = ["max,argmax", "--axis", "1", "--index-dtype", "i32"]


@pytest.mark.parametrize("piece_bytes", ["1M", "512"])
def test_run_keeps_the_values_type(run, tmp_path, piece_bytes):
    x = np.random.default_rng(0).random((3, 1000), np.float32)
    np.save(tmp_path / "x.npy", x)
    run(*REQUEST, "x.npy", "--piece-bytes", piece_bytes, "-o", ".")
    np.testing.assert_array_equal(np.load(tmp_path / "max.npy"), x.max(1), strict=True)
    index = x.argmax(1).astype("i4")
    np.testing.assert_array_equal(np.load(tmp_path / "argmax.npy"), index, strict=True)


@pytest.mark.parametrize("stage", ["dot", "header"])
def test_dump_shows_it(dump, stage):
    assert "index_dtype=i32" in dump(*REQUEST, "--shape", "3x100", "--emit", stage)


def test_bench_lists_it_and_checks_the_results(bench):
    assert "--index-dtype i32" in bench(*REQUEST, "--shape", "3x100", "--list")
    assert "row" in bench(*REQUEST, "--shape", "3x100", "--time", "1")


def test_a_type_that_is_too_narrow_is_refused(dump):
    message = dump.refuses("argmax", "--shape", "200", "--index-dtype", "i8")
    assert "index_dtype i8 cannot hold the index of argmax" in message
