"""Every node test that the onnx package ships for the ops of the onnx dialect."""

import warnings

import numpy as np
import pytest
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


def op_type(case):
    return case.model.graph.node[0].op_type


def shipped_cases():
    with warnings.catch_warnings(action="ignore"):
        cases = load_model_tests(kind="node")
    # An "expanded" case spells its op with other ops.
    return [
        case
        for case in cases
        if "expanded" not in case.name and op_type(case).startswith(("Reduce", "ArgM", "Tile"))
    ]


CASES = shipped_cases()


def run_node(node, x, second=None):
    if node.op_type == "Tile":
        return redjit.tile(x, second.tolist(), dialect="onnx")
    given = {attribute.name: get_attribute_value(attribute) for attribute in node.attribute}
    axes = given.pop("axes", None) if second is None else second.tolist()
    if axes is not None:
        given["axis"] = tuple(axes)
    (result,) = redjit.reduce(x, [STATS[node.op_type]], dialect="onnx", **given)
    return result


def test_the_cases_were_found():
    assert len(CASES) >= 124
    assert set(map(op_type, CASES)) == {*STATS, "Tile"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_node(case):
    (node,) = case.model.graph.node
    ((inputs, (expected,)),) = case.data_sets
    got = run_node(node, *inputs)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(got, expected, rtol=case.rtol, atol=case.atol)
    else:
        np.testing.assert_array_equal(got, expected)
