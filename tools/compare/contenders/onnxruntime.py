"""ONNX Runtime, with a model for each exact shape."""

import ctypes
from functools import cache, partial
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from compare.contenders import Call, Contender
from compare.contenders.onnx_norms import normalisations
from compare.contenders.onnx_trace import Graph, Value
from compare.data import Array, numpy_type
from compare.suite import Workload
from compare.weighing import Ways

OPSET = 18
NORMS_OPSET = 23  # the first with RMSNormalization
REDUCTIONS = {
    "sum": ["ReduceSum"],
    "mean": ["ReduceMean"],
    "max": ["ReduceMax"],
    "min_max": ["ReduceMin", "ReduceMax"],
    "l2": ["ReduceL2"],
    "logsumexp": ["ReduceLogSumExp"],
}


def nodes_of(work: Workload) -> list[onnx.NodeProto]:
    """From x and axes to y0 and, for a pair of statistics, y1."""
    node = helper.make_node
    match work.op:
        case "tile":
            return [node("Tile", ["x", "axes"], ["y0"])]
        case "argmax":
            return [node("ArgMax", ["x"], ["y0"], axis=work.axes[0], keepdims=0)]
        case "var_mean":
            return [
                node("ReduceMean", ["x", "axes"], ["mean"]),
                node("Sub", ["x", "mean"], ["centred"]),
                node("Mul", ["centred", "centred"], ["squares"]),
                node("ReduceMean", ["squares", "axes"], ["y0"], keepdims=0),
                node("Squeeze", ["mean", "axes"], ["y1"]),
            ]
    return [
        node(name, ["x", "axes"], [f"y{i}"], keepdims=0)
        for i, name in enumerate(REDUCTIONS[work.op])
    ]


def call_of(
    options: Any,
    nodes: list[onnx.NodeProto],
    inputs: dict[str, Array],
    *constants: onnx.TensorProto,
    opset: int = OPSET,
) -> Call:
    """The model's outputs are the values whose names start with y."""
    graph = helper.make_graph(
        nodes,
        "workload",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
            for name, a in inputs.items()
        ],
        [helper.make_empty_tensor_value_info(n.output[0]) for n in nodes if n.output[0][0] == "y"],
        constants,
    )
    opsets = [helper.make_opsetid("", opset)]
    model = helper.make_model(
        graph, opset_imports=opsets, ir_version=helper.find_min_ir_version_for(opsets)
    ).SerializeToString()
    session = cache(lambda: onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]))
    if inputs["x"].dtype.name == "bfloat16":  # which `run` neither takes nor gives
        wrap = onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type
        values = {"x": wrap(inputs["x"].view(np.uint16), onnx.TensorProto.BFLOAT16)}
        return lambda: session().run_with_ort_values(None, values)
    return lambda: session().run(None, inputs)


def to_numpy(result: Any) -> Array:
    if not isinstance(result, onnxruntime.OrtValue):
        return np.asarray(result)
    data = ctypes.string_at(result.data_ptr(), result.tensor_size_in_bytes())
    return np.frombuffer(data, numpy_type("bf16")).reshape(result.shape())


def normalise(options: Any, work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    """The weights and the bias are constants, as in a model."""
    graph = Graph(np.dtype(np.float64 if work.dtype == "f64" else np.float32))
    calls = []
    for form in normalisations(work, graph, x):
        graph.nodes = []
        form(Value(graph, "x", x.dtype == graph.dtype), *map(graph.constant, operands))
        graph.nodes[-1].output[0] = "y0"
        calls.append(call_of(options, graph.nodes, {"x": x}, opset=NORMS_OPSET))
    return calls


def with_operand(options: Any, work: Workload, x: Array, operand: Array) -> list[Call]:
    inputs = {"x": x, "operand": operand}
    graph = Graph(np.result_type(x, np.float32))
    values = [Value(graph, name, array.dtype == graph.dtype) for name, array in inputs.items()]
    ways = Ways(work, graph, graph.to_float)
    calls = []
    for formula in ways.elementwise() + ways.contractions():
        graph.nodes = []
        formula(*values)
        graph.nodes[-1].output[0] = "y0"
        calls.append(call_of(options, graph.nodes, inputs))
    return calls


def spell(options: Any, work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    if work.normalises:
        return normalise(options, work, x, operands)
    if operands:
        return with_operand(options, work, x, *operands)
    widens_integers = x.dtype.kind in "iu" and work.op in ("sum", "mean")
    if work.layout or work.dtype == "bf16" or work.op.startswith("nan") or widens_integers:
        return []
    axes = numpy_helper.from_array(np.array(work.axes, np.int64), "axes")
    return [call_of(options, nodes_of(work), {"x": x}, axes)]


def start(threads: int) -> Contender:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3  # errors only
    return Contender(onnxruntime.__version__, partial(spell, options), to_numpy)
