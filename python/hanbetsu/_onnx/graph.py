"""Writing an ONNX graph as arithmetic on its tensors."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from .. import _core

_OPSET = 17
_IR_VERSION = 8  # The oldest that has that opset, so that old runtimes load the model.
_MOST_BYTES = 2**31 - 2**24  # Protocol Buffers stop at 2 GiB, and the nodes need some of that.


class Graph:
    """The nodes and constants so far."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []
        self._bytes = 0

    def check_room(self, n_bytes: int) -> None:
        if self._bytes + n_bytes > _MOST_BYTES:
            raise ValueError("This model does not fit in ONNX's 2 GiB. Use save() and the C library.")

    def tensor(self, value: Any) -> Tensor:
        """The value itself if it is a tensor, else a constant that holds it."""
        if isinstance(value, Tensor):
            return value
        array, name = np.asarray(value), f"constant_{len(self.constants)}"
        self.check_room(array.nbytes)
        self._bytes += array.nbytes
        self.constants.append(numpy_helper.from_array(array, name))
        return Tensor(self, name)

    def apply(self, operator: str, *operands: Any, name: str | None = None, **attributes: Any) -> Tensor:
        inputs = [self.tensor(operand).name for operand in operands]
        name = name or f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return Tensor(self, name)

    def add_input(self, name: str, columns: int) -> Tensor:
        self.inputs.append(helper.make_tensor_value_info(name, TensorProto.DOUBLE, ["rows", columns]))
        return Tensor(self, name)

    def add_output(self, name: str, tensor: Tensor, columns: int, dtype: DTypeLike = np.float64) -> None:
        """A single column comes out flat."""
        shape = [] if columns == 1 else [columns]
        tensor.apply("Reshape", np.array([-1, *shape], np.int64), name=name)
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.outputs.append(helper.make_tensor_value_info(name, element, ["rows", *shape]))

    def to_model(self, title: str) -> ModelProto:
        return helper.make_model(
            helper.make_graph(self.nodes, title, self.inputs, self.outputs, self.constants),
            opset_imports=[helper.make_opsetid("", _OPSET)],
            ir_version=_IR_VERSION,
            producer_name="hanbetsu",
            producer_version=_core.build_info()["version"],
        )


class Tensor:
    """A value in a graph. Numbers and arrays that meet it must be float64."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph = graph
        self.name = name

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> Tensor:
        return self.graph.apply(operator, self, *operands, **attributes)

    def __add__(self, other: Any) -> Tensor:
        return self.apply("Add", other)

    def __sub__(self, other: Any) -> Tensor:
        return self.apply("Sub", other)

    def __mul__(self, other: Any) -> Tensor:
        return self.apply("Mul", other)

    def __truediv__(self, other: Any) -> Tensor:
        return self.apply("Div", other)

    def __matmul__(self, other: Any) -> Tensor:
        return self.apply("MatMul", other)

    def columns(self, indices: Any) -> Tensor:
        return self.apply("Gather", np.asarray(indices, np.int64), axis=1)

    def sum(self, *, axis: int = 1, keepdims: bool = True) -> Tensor:
        return self.apply("ReduceSum", np.array([axis], np.int64), keepdims=int(keepdims))

    def fault(self) -> Tensor:
        """One column: 0 for a row of finite values, and NaN for any other."""
        return (self - self).sum()


def side_by_side(parts: list[Tensor]) -> Tensor:
    return parts[0].apply("Concat", *parts[1:], axis=1)


class Scores(NamedTuple):
    """What each kind of model gives the decision rule. All have a row per input row."""

    decision_values: Tensor
    #: Largest for the likeliest class; with probabilities, their logarithms up to a constant per row.
    #: For two classes one column, class 1's lead over class 0.
    class_scores: Tensor
    #: The last values before the priors enter: finite unless the row overflowed.
    evidence: Tensor
