"""Walks an ONNX graph and works out every shape. Weights are never needed.

Exporters compute shapes inside the graph, where ONNX's inference loses track of them. So each node
on small known values is evaluated, and inference goes one node at a time with those values.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from .._errors import Error
from . import Inexpressible, Step
from .onnx_ops import Node, Value, translate

_SMALL = 4096  # elements of a value that is worth knowing
_VIEWS = ("Dropout", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze")


def _bind(graph: Any, dims: Mapping[str, int]) -> None:
    """Gives every open size its value. One without a name is called INPUT:AXIS."""
    stored = {tensor.name for tensor in graph.initializer}
    wanted: dict[str, None] = {}
    for info in graph.input:
        for axis, dim in enumerate(info.type.tensor_type.shape.dim):
            if info.name not in stored and (not dim.HasField("dim_value") or dim.dim_value < 0):
                dim.dim_param = dim.dim_param or f"{info.name}:{axis}"
                wanted[dim.dim_param] = None
    for name in dims:
        if name not in wanted:
            raise Error(f"it has no open size {name!r}; it has {', '.join(wanted) or 'none'}")
    missing = " ".join(f"--dim {name}=SIZE" for name in wanted if name not in dims)
    if missing:
        raise Error(f"it leaves sizes open: give {missing}")
    for info in *graph.input, *graph.value_info, *graph.output:
        for dim in info.type.tensor_type.shape.dim:
            if dim.dim_param in dims:
                dim.dim_value = dims[dim.dim_param]


def _of_type(proto: Any) -> Value | None:
    tensor = proto.tensor_type
    if tensor.HasField("shape") and all(dim.HasField("dim_value") for dim in tensor.shape.dim):
        return Value(tensor.elem_type, tuple(dim.dim_value for dim in tensor.shape.dim))
    return None


def _of_tensor(tensor: Any) -> Value:
    known = math.prod(tensor.dims) <= _SMALL and tensor.data_location != tensor.EXTERNAL
    return Value(
        tensor.data_type, tuple(tensor.dims), numpy_helper.to_array(tensor) if known else None
    )


class _Graph:
    def __init__(self, model: Any) -> None:
        graph = model.graph
        self.model = model
        self.opsets = {o.domain.replace("ai.onnx", ""): o.version for o in model.opset_import}
        self.makers: dict[str, Node] = {}
        declared = (*graph.value_info, *graph.output, *graph.input)
        self.values = {info.name: _of_type(info.type) for info in declared}
        self.values.update({tensor.name: _of_tensor(tensor) for tensor in graph.initializer})
        self.constants = {tensor.name for tensor in graph.initializer}

    def infer(self, proto: Any, inputs: dict[str, Value]) -> None:
        """What the model declares stands wherever ONNX has no rule for the node."""
        types = {n: helper.make_tensor_type_proto(v.type, v.shape) for n, v in inputs.items()}
        data = {
            n: numpy_helper.from_array(v.data, n) for n, v in inputs.items() if v.data is not None
        }
        try:
            schema = onnx.defs.get_schema(proto.op_type, self.opsets[proto.domain], proto.domain)
            found = onnx.shape_inference.infer_node_outputs(
                schema, proto, types, data, opset_imports=self.model.opset_import
            )
        except (onnx.defs.SchemaError, onnx.checker.ValidationError, KeyError):
            return
        except onnx.shape_inference.InferenceError as error:
            raise Inexpressible(f"its shapes do not fit: {error}") from None
        for name, kind in found.items():
            self.values[name] = _of_type(kind) or self.values.get(name)

    def evaluate(self, proto: Any, inputs: dict[str, Value]) -> None:
        outputs = [self.values.get(name) for name in proto.output]
        if not all(output and math.prod(output.shape) <= _SMALL for output in outputs):
            return
        feeds = {name: value.data for name, value in inputs.items()}
        if proto.op_type in ("Shape", "Size"):
            feeds = {n: np.broadcast_to(np.uint8(0), v.shape) for n, v in inputs.items()}
        if any(data is None for data in feeds.values()):
            return
        untyped = helper.make_empty_tensor_value_info
        graph = helper.make_graph(
            [proto], "", [*map(untyped, feeds)], [*map(untyped, proto.output)]
        )
        try:
            results = ReferenceEvaluator(graph, opsets=self.opsets).run(None, feeds)
        except Exception:  # the evaluator lacks some ops, and raises what it likes
            return
        for output, result in zip(outputs, results):
            if output:
                output.data = np.asarray(result)

    def line(self, proto: Any) -> str:
        """The node's line, or nothing if it needs no kernel."""
        proto.domain = proto.domain.replace("ai.onnx", "")
        names = [name for name in proto.input if name]
        inputs = {name: value for name in names if (value := self.values.get(name))}
        if len(inputs) < len(set(names)):
            raise Inexpressible("the shape of an input is not known")
        self.infer(proto, inputs)
        is_fixed = proto.op_type == "Constant" or (names and self.constants.issuperset(names))
        if is_fixed or proto.op_type in ("Shape", "Size"):
            self.constants.update(proto.output)
            self.evaluate(proto, inputs)
            return ""
        if proto.op_type in _VIEWS:
            return ""
        output = self.values.get(proto.output[0]) if proto.output else None
        if not output:
            raise Inexpressible("the shape of its output is not known")
        node = Node(
            proto.op_type if not proto.domain else f"{proto.domain}.{proto.op_type}",
            self.opsets.get("", 0),
            {a.name: helper.get_attribute_value(a) for a in proto.attribute},
            [inputs.get(name) for name in proto.input],
            output,
            self.makers.get(names[0]) if names else None,
        )
        self.makers[proto.output[0]] = node
        return translate(node)


def steps(path: str, dims: Mapping[str, int]) -> Iterator[Step]:
    try:
        model = onnx.load(path, "protobuf", load_external_data=False)
        if not model.graph.node:
            raise DecodeError("it has no node")
        if model.functions:
            from onnx.inliner import inline_local_functions

            model = inline_local_functions(model)
        _bind(model.graph, dims)
        graph = _Graph(model)
    except Error:
        raise
    except (DecodeError, ValueError, TypeError, RuntimeError) as error:
        raise Error(f"this is neither a GGUF file nor a whole ONNX model: {error}") from None
    for number, proto in enumerate(model.graph.node):
        name = f"{proto.op_type} {proto.name or f'(node {number})'}"
        try:
            line = graph.line(proto)
        except Inexpressible as reason:
            yield Step(name, reason=str(reason))
        else:
            yield Step(name, line) if line else Step(name, reason="needs no kernel", computes=False)
