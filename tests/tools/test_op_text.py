import shlex

import numpy as np
import pytest

SHAPE = ["--shape", "6x40x10"]


@pytest.mark.parametrize(
    "spelling",
    [
        ["v1:var_mean(axes=[0,2], correction=1)"],
        ["\ufeffV1: Var_Mean( AXES=[2, 0], dialect=Torch )\r\n"],
        ["v1:var_mean(dialect=torch)", "--axes", "0,2"],
        ["var_mean(axes=[1], correction=1)", "--axes", "0,2"],
        ["var_mean", "--dialect", "torch", "--axes", "0,2"],
        ["aten::var_mean", "--dialect", "TORCH", "--axes", "0,2"],
    ],
)
def test_spellings_of_one_request(dump, spelling):
    assert dump(*spelling, *SHAPE) == dump("var_mean", "--axes", "0,2", "--ddof", "1", *SHAPE)


def test_a_framework_name_brings_its_defaults(run, tmp_path):
    data = np.arange(12.0).reshape(3, 4)
    np.save(tmp_path / "x.npy", data)
    run("ReduceMean", "x.npy", "--dialect", "onnx", "--axes", "1", "-o", "out")
    assert np.load(tmp_path / "out/mean.npy").tolist() == data.mean(1, keepdims=True).tolist()


def test_a_result_is_named_for_its_kind(run, tmp_path):
    np.save(tmp_path / "x.npy", np.arange(3.0))
    run("broadcast(shape=[2,3])", "x.npy", "-o", "out")
    assert np.load(tmp_path / "out/broadcast.npy").tolist() == [[0, 1, 2]] * 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["v1:sum(axes=[0"], "byte 15: in axes, it is cut off"),
        (["v1:sum", "--dialect", "onnx"], "cut off"),
        (["v2:sum()"], "version 2 is of a later release"),
        (["sum(\n\x01)"], "byte 6"),
        (["sum", "--dialect", "nonesuch"], "--dialect: unknown dialect 'nonesuch'"),
        (["ReduceMedian", "--dialect", "onnx"], "ReduceMean"),
        (["sum(axis=[0])"], "keepdims"),
        (["ReduceMean"], "unknown op 'ReduceMean'"),
    ],
)
def test_refusals(dump, words, cause):
    assert cause in dump.refuses(*words, *SHAPE)


def test_the_bench_prints_a_request_that_can_be_typed_again(bench, dump):
    op = 'v1:mean(dialect=onnx, axes=[1], keepdims=false, label="it\'s")'
    printed = bench(op, *SHAPE, "--list")
    again = shlex.split(printed[printed.index("'v1:") :])
    assert again[0] == op
    assert dump(*again) == dump(op, *SHAPE)
