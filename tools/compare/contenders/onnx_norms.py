"""The ONNX graphs of a normalisation: with each fused op that can serve it, and with none."""

from functools import partial

import numpy as np

from compare.contenders.onnx_trace import Graph, Value
from compare.data import Array
from compare.normalising import (
    EPS,
    Form,
    composed,
    is_batch_norm,
    is_group_norm,
    slices_last,
    through_f32,
)
from compare.suite import Workload

ALONG_ONE_AXIS = {"normalize": "LpNormalization", "softmax": "Softmax", "log_softmax": "LogSoftmax"}


def in_layer_order(op: str, work: Workload, graph: Graph, x: Value, *operands: Value) -> Value:
    """Other axes than the last are moved there and back."""
    order = slices_last(work)
    norm = partial(graph.add, op, axis=-len(work.axes), epsilon=EPS[work.op])
    if order == sorted(order):
        return norm(x, *operands)
    whole = (1,) * (len(order) - len(work.weights)) + work.weights
    moved = [
        graph.add("Transpose", a, perm=order) for a in (x, *(a.reshape(whole) for a in operands))
    ]
    return graph.add("Transpose", norm(*moved), perm=np.argsort(order).tolist())


def instance_norm(work: Workload, graph: Graph, x: Value, weights: Value, bias: Value) -> Value:
    """A group norm as PyTorch exports it."""
    ones, zeros = (graph.constant(np.full(work.shape[1], n, graph.dtype)) for n in (1, 0))
    return graph.add("InstanceNormalization", x, ones, zeros, epsilon=EPS[work.op]) * weights + bias


def batch_norm(work: Workload, graph: Graph, x: Value, weights: Value, bias: Value) -> Value:
    """Only in training does it find the statistics, and it then has running ones to update."""
    running = graph.constant(np.ones(work.weights, graph.dtype))
    inputs = [x, weights, bias, running, running]
    result = graph.add("BatchNormalization", *inputs, epsilon=EPS[work.op], training_mode=1)
    graph.nodes[-1].output.extend(["running_mean", "running_var"])
    return result


def normalisations(work: Workload, graph: Graph, x: Array) -> list[Form]:
    in_floats = [composed(work, graph)]
    if work.op in ALONG_ONE_AXIS:
        in_floats.append(partial(graph.add, ALONG_ONE_AXIS[work.op], axis=work.axis))
    else:
        op = "LayerNormalization" if work.op == "layer_norm" else "RMSNormalization"
        in_floats.append(partial(in_layer_order, op, work, graph))
    if is_group_norm(work):
        in_floats.append(partial(instance_norm, work, graph))
    if is_batch_norm(work):
        in_floats.append(partial(batch_norm, work, graph))
    narrow = partial(graph.cast, dtype=x.dtype)
    forms = [through_f32(work, form, graph.to_float, narrow) for form in in_floats]
    if work.op == "rms_norm":  # ONNX Runtime's own op for it, which takes bf16
        forms.append(partial(in_layer_order, "SimplifiedLayerNormalization", work, graph))
    return forms
