"""Every node test that the onnx package ships for the ops of the onnx dialect."""

import warnings

import numpy as np
import pytest
from by_name import run_op
from onnx.backend.test.loader import load_model_tests
from onnx.helper import get_attribute_value

import redjit

STATS = {
    "ReduceSum": "sum",
    "ReduceProd": "prod",
    "ReduceMean": "mean",
    "ReduceMin": "min",
    "ReduceMax": "max",
    "ReduceL1": "l1",
    "ReduceL2": "l2",
    "ReduceSumSquare": "sum_square",
    "ReduceLogSum": "log_sum",
    "ReduceLogSumExp": "logsumexp",
    "ArgMin": "argmin",
    "ArgMax": "argmax",
}
POOLS = {"GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"}
# The outputs of each, as jit-run names them.
NORMS = {
    "LayerNormalization": ["layer_norm", "mean", "inverse_std"],
    "RMSNormalization": ["rms_norm"],
    "LpNormalization": ["normalize"],
    "Softmax": ["softmax"],
    "LogSoftmax": ["log_softmax"],
}
NORM_FLAGS = {"axis": "--axes", "epsilon": "--eps", "p": "--p"}


def op_type(case):
    return case.model.graph.node[0].op_type


def is_ours(case):
    # An "expanded" case spells its op with other ops, and of the Lp norms a name gives the second.
    orders = {a.i for a in case.model.graph.node[0].attribute if a.name == "p"}
    families = ("Reduce", "ArgM", "Tile", "Expand", "Global")
    is_reduction_or_copy = op_type(case).startswith(families) and orders <= {2}
    return "expanded" not in case.name and (is_reduction_or_copy or op_type(case) in NORMS)


def shipped_cases():
    with warnings.catch_warnings(action="ignore"):
        cases = load_model_tests(kind="node")
    return list(filter(is_ours, cases))


CASES = shipped_cases()


def run_norm(node, x, *operands):
    flags = [f"{NORM_FLAGS[a.name]}={get_attribute_value(a)}" for a in node.attribute]
    flags += ["--with-stats"] if len(node.output) > 1 else []
    named = dict(zip(["weights", "bias"], operands, strict=False))
    found = run_op(node.op_type, x, "--dialect", "onnx", *flags, **named)
    return [found[name] for name in NORMS[node.op_type][: len(node.output)]]


def run_node(node, x, second=None):
    if node.op_type == "Tile":
        return redjit.tile(x, second.tolist(), dialect="onnx")
    if node.op_type == "Expand":
        return run_op(f"broadcast(dialect=onnx, shape={second.tolist()})", x)["broadcast"]
    if node.op_type in POOLS:
        (result,) = run_op(node.op_type, x, "--dialect", "onnx").values()
        return result
    given = {attribute.name: get_attribute_value(attribute) for attribute in node.attribute}
    axes = given.pop("axes", None) if second is None else second.tolist()
    if axes is not None:
        given["axis"] = tuple(axes)
    (result,) = redjit.reduce(x, [STATS[node.op_type]], dialect="onnx", **given)
    return result


def test_the_cases_were_found():
    assert len(CASES) >= 196
    # Older releases of onnx have no case for GlobalLpPool.
    assert {*map(op_type, CASES), "GlobalLpPool"} == {*STATS, *POOLS, *NORMS, "Tile", "Expand"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_node(case):
    (node,) = case.model.graph.node
    ((inputs, outputs),) = case.data_sets
    results = run_norm(node, *inputs) if node.op_type in NORMS else [run_node(node, *inputs)]
    for got, expected in zip(results, outputs, strict=True):
        assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(got, expected, rtol=case.rtol, atol=case.atol)
        else:
            np.testing.assert_array_equal(got, expected)
