"""Records a formula of compare.weighing or compare.normalising as the nodes of an ONNX graph."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partialmethod
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from compare.data import Array


class Graph:
    """Stands in for NumPy. All arithmetic is in one float type, since ONNX mixes none."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.dtype = dtype
        self.nodes: list[onnx.NodeProto] = []

    def add(self, op: str, *inputs: Value, is_float: bool = True, **attributes: Any) -> Value:
        result = Value(self, f"v{len(self.nodes)}", is_float)
        names = [value.name for value in inputs]
        self.nodes.append(helper.make_node(op, names, [result.name], **attributes))
        return result

    def constant(self, array: Array) -> Value:
        tensor = numpy_helper.from_array(array)
        return self.add("Constant", is_float=array.dtype == self.dtype, value=tensor)

    def integers(self, values: tuple[int, ...]) -> Value:
        return self.constant(np.array(values, np.int64))

    def cast(self, value: Value, dtype: np.dtype[Any]) -> Value:
        to = helper.np_dtype_to_tensor_dtype(dtype)
        return self.add("Cast", value, is_float=dtype == self.dtype, to=to)

    def to_float(self, value: Value | float) -> Value:
        if not isinstance(value, Value):
            return self.constant(np.array(value, self.dtype))
        return value if value.is_float else self.cast(value, self.dtype)

    def compute(self, op: str, *inputs: Value | float) -> Value:
        return self.add(op, *map(self.to_float, inputs))

    def where(self, mask: Value, chosen: Value, other: int) -> Value:
        return self.add("Where", mask, self.to_float(chosen), self.to_float(other))

    def isnan(self, value: Value) -> Value:
        return self.add("IsNaN", value, is_float=False)

    def einsum(self, equation: str, *inputs: Value) -> Value:
        return self.add("Einsum", *inputs, equation=equation)

    def broadcast_to(self, value: Value, shape: tuple[int, ...]) -> Value:
        return self.add("Expand", value, self.integers(shape))

    def reduce(self, op: str, value: Value, axes: tuple[int, ...], keepdims: bool) -> Value:
        return self.add(op, self.to_float(value), self.integers(axes), keepdims=int(keepdims))

    def clip(self, value: Value, least: float, most: None) -> Value:
        return self.compute("Max", value, least)

    sum = partialmethod(reduce, "ReduceSum")
    mean = partialmethod(reduce, "ReduceMean")
    amax = partialmethod(reduce, "ReduceMax")
    sqrt = partialmethod(compute, "Sqrt")
    reciprocal = partialmethod(compute, "Reciprocal")
    exp = partialmethod(compute, "Exp")
    log = partialmethod(compute, "Log")


@dataclass(frozen=True)
class Value:
    graph: Graph
    name: str
    is_float: bool

    def __mul__(self, other: Value | int) -> Value:
        return self.graph.compute("Mul", self, other)

    def __add__(self, other: Value | float) -> Value:
        return self.graph.compute("Add", self, other)

    def __sub__(self, other: Value) -> Value:
        return self.graph.compute("Sub", self, other)

    def __truediv__(self, other: Value) -> Value:
        return self.graph.compute("Div", self, other)

    def __matmul__(self, other: Value) -> Value:
        return self.graph.compute("MatMul", self, other)

    def __invert__(self) -> Value:
        return self.graph.add("Not", self, is_float=False)

    def reshape(self, shape: tuple[int, ...]) -> Value:
        return self.graph.add("Reshape", self, self.graph.integers(shape), is_float=self.is_float)

    def sum(self, axes: tuple[int, ...]) -> Value:
        return self.graph.sum(self, axes, keepdims=False)
