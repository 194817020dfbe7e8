"""Records a formula of compare.weighing as the nodes of an ONNX graph."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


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

    def integers(self, values: tuple[int, ...]) -> Value:
        tensor = numpy_helper.from_array(np.array(values, np.int64))
        return self.add("Constant", is_float=False, value=tensor)

    def to_float(self, value: Value | int) -> Value:
        if isinstance(value, int):
            return self.add("Constant", value=numpy_helper.from_array(np.array(value, self.dtype)))
        if value.is_float:
            return value
        return self.add("Cast", value, to=helper.np_dtype_to_tensor_dtype(self.dtype))

    def compute(self, op: str, *inputs: Value | int) -> Value:
        return self.add(op, *map(self.to_float, inputs))

    def where(self, mask: Value, chosen: Value, other: int) -> Value:
        return self.add("Where", mask, self.to_float(chosen), self.to_float(other))

    def isnan(self, value: Value) -> Value:
        return self.add("IsNaN", value, is_float=False)

    def einsum(self, equation: str, *inputs: Value) -> Value:
        return self.add("Einsum", *inputs, equation=equation)

    def broadcast_to(self, value: Value, shape: tuple[int, ...]) -> Value:
        return self.add("Expand", value, self.integers(shape))


@dataclass(frozen=True)
class Value:
    graph: Graph
    name: str
    is_float: bool

    def __mul__(self, other: Value | int) -> Value:
        return self.graph.compute("Mul", self, other)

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
        graph = self.graph
        return graph.add("ReduceSum", graph.to_float(self), graph.integers(axes), keepdims=0)
