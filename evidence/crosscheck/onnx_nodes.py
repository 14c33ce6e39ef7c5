"""Judges the outputs stored in ONNX's node tests with libopcert.

Usage: onnx_nodes.py LIBOPCERT NODE_TESTS_FOLDER

Every test of an operator that we share is either judged or listed with the reason why no case
line can express it.
"""

# mypy: disable-error-code="import-not-found, import-untyped"
import ctypes
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

Array = Any
Translation = tuple[str, list[Array]]

TYPES = {"float32": "f32", "float16": "f16", "int32": "s32", "int8": "s8", "uint8": "u8"}
MODES = {
    "Add": "sum",
    "Sum": "sum",
    "Sub": "sub",
    "Mul": "prod",
    "Equal": "eq",
    "Less": "lt",
    "LessOrEqual": "le",
    "Greater": "gt",
    "GreaterOrEqual": "ge",
    **{name: name.lower() for name in "Div Min Max Mod Pow And Or Xor".split()},
}
STEPS = {
    "Sigmoid": "logistic",
    "Neg": "scale:-1",
    "Cast": "none",
    **{
        name: name.lower()
        for name in """Abs Acos Asin Cos Cosh Exp HardSwish Log Not Relu Round Sin Sinh Softplus
            Sqrt Tanh""".split()
    },
}


class Inexpressible(Exception):
    """No case line means what this test means."""


@dataclass
class Node:
    op: str
    attributes: dict[str, Any]
    inputs: list[Array]  # None for one that is left out
    output: Array

    def optional(self, position: int, default: Any) -> Array:
        given = position < len(self.inputs) and self.inputs[position] is not None
        return self.inputs[position] if given else np.array(default)


def sizes(numbers: Iterable[int]) -> str:
    return "x".join(map(str, numbers)) or "1"


def type_name(node: Node, array: Array) -> str:
    if node.op == "Cast" and array.dtype == np.uint16:  # how the tests store bfloat16
        return "bf16"
    if array.dtype == bool:
        return "u8"
    if array.dtype.name not in TYPES:
        raise Inexpressible(f"type {array.dtype.name}")
    return TYPES[array.dtype.name]


def eltwise(node: Node) -> Translation:
    if len(node.inputs) == 1:
        return convert(node, "none")
    if node.op == "Pow" and any(x.dtype.kind != "f" for x in node.inputs):
        raise Inexpressible("pow of integers")
    if node.op == "Mod" and not node.attributes.get("fmod") and node.output.dtype.kind == "i":
        if any((x < 0).any() for x in node.inputs):
            raise Inexpressible("a remainder with the divisor's sign")
    shapes = ",".join(sizes(x.shape) for x in node.inputs)
    return f"eltwise src={shapes} mode={MODES[node.op]} overflow=wrap", node.inputs


def convert(node: Node, post: str, *operands: Array) -> Translation:
    source = node.inputs[0]
    floats = [x.astype(np.float32) for x in operands]
    return f"convert src={sizes(source.shape)} post={post}", [source, *floats]


def spread(node: Node, operand: Array) -> Array:
    """An operand given along the node's axis, for every element."""
    source = node.inputs[0]
    shape = [1] * source.ndim
    if operand.size > 1:
        shape[node.attributes.get("axis", 1)] = -1
    return np.broadcast_to(operand.reshape(shape), source.shape)


def quantize(node: Node) -> Translation:
    scale, zero = spread(node, node.inputs[1]), spread(node, node.optional(2, 0))
    if node.op == "QuantizeLinear":
        return convert(node, "div:full,round,add:full", scale, zero)
    return convert(node, "sub:full,mul:full", zero, scale)


def activation(node: Node) -> Translation:
    get = node.attributes.get
    if get("to") == onnx.TensorProto.BFLOAT16:
        if (node.output == node.inputs[0].view(np.uint32) >> 16).all():
            raise Inexpressible("a bfloat16 made by truncation")
    if node.op == "PRelu":
        return convert(node, "prelu:full", np.broadcast_to(node.inputs[1], node.output.shape))
    if node.op == "Clip":
        return convert(node, f"clamp:{node.optional(1, -3e38)}:{node.optional(2, 3e38)}")
    steps = {
        "LeakyRelu": f"leaky_relu:{get('alpha', 0.01)}",
        "Elu": f"elu:{get('alpha', 1)}",
        "HardSigmoid": f"linear:{get('alpha', 0.2)}:{get('beta', 0.5)},clamp:0:1",
    }
    return convert(node, {**STEPS, **steps}[node.op])


def conv_line(node: Node, source: Array, weights: Array) -> str:
    axes, get = source.ndim - 2, node.attributes.get
    stride, dilation = np.array(get("strides", [1] * axes)), np.array(get("dilations", [1] * axes))
    pads = get("pads", [0] * 2 * axes)
    if get("auto_pad", b"").startswith(b"SAME"):
        reach = (np.array(weights.shape[2:]) - 1) * dilation + 1
        total = (np.array(node.output.shape[2:]) - 1) * stride + reach - source.shape[2:]
        before = (total + (get("auto_pad") == b"SAME_LOWER")) // 2
        pads = [*before, *(total - before)]
    return (
        f"conv src={sizes(source.shape)} weights={sizes(weights.shape)} groups={get('group', 1)} "
        f"stride={sizes(stride)} dilation={sizes(dilation)} "
        f"pad={sizes(pads[:axes])} pad_end={sizes(pads[axes:])}"
    )


def conv(node: Node) -> Translation:
    return f"{conv_line(node, *node.inputs[:2])} bias={len(node.inputs) - 2}", node.inputs


def integer_conv(node: Node) -> Translation:
    source, post = node.inputs[0], "none"
    if node.op == "ConvInteger":
        weights, source_zero, weight_zero = node.inputs[1], node.optional(2, 0), node.optional(3, 0)
    else:
        _, source_scale, source_zero, weights, weight_scale, weight_zero, scale, zero = node.inputs
        post = f"scale:{(source_scale * weight_scale / scale).item()},round,linear:1:{zero.item()}"
    # A weight less its zero point can need 9 bits, so three copies of each channel share it.
    centred = weights.astype(int) - weight_zero.reshape(-1, *[1] * (weights.ndim - 1))
    thirds = np.stack([(centred + i) // 3 for i in range(3)], axis=2).astype(np.int8)
    weights = thirds.reshape(len(weights), -1, *weights.shape[2:])
    source = source.repeat(3, axis=1)
    line = f"{conv_line(node, source, weights)} src_zero={source_zero.item()} post={post}"
    return line, [source, weights]


def resize(node: Node) -> Translation:
    source, get = node.inputs[0], node.attributes.get
    mode = get("mode", b"nearest").decode()
    coords = get("coordinate_transformation_mode", b"half_pixel").decode()
    nearest = get("nearest_mode", b"round_prefer_floor").decode()
    nearest = {"round_prefer_floor": "round_down", "round_prefer_ceil": "round_up"}.get(
        nearest, nearest
    )
    if node.op == "Upsample":
        coords, nearest = "asymmetric", "floor"
    if mode == "cubic":
        raise Inexpressible("cubic interpolation")
    if coords not in ("half_pixel", "align_corners", "asymmetric"):
        raise Inexpressible(f"{coords} coordinates")
    scales = node.optional(1 if node.op == "Upsample" else 2, [])
    if scales.size and (scales * source.shape != node.output.shape).any():
        raise Inexpressible("a scale that is not the ratio of the sizes")
    shapes = f"src={sizes(source.shape)} dst={sizes(node.output.shape)}"
    return f"resample {shapes} mode={mode} coords={coords} nearest={nearest}", [source]


def broadcast(node: Node) -> Translation:
    source = node.inputs[0]
    return f"broadcast src={sizes(source.shape)} dst={sizes(node.output.shape)}", [source]


TRANSLATORS: dict[str, Callable[[Node], Translation]] = {
    **dict.fromkeys(MODES, eltwise),
    **dict.fromkeys([*STEPS, "LeakyRelu", "Elu", "HardSigmoid", "PRelu", "Clip"], activation),
    **dict.fromkeys(["QuantizeLinear", "DequantizeLinear"], quantize),
    **dict.fromkeys(["ConvInteger", "QLinearConv"], integer_conv),
    **dict.fromkeys(["Resize", "Upsample"], resize),
    **dict.fromkeys(["Expand", "Tile"], broadcast),
    "Conv": conv,
}


def read_node(folder: Path) -> Node | None:
    """None unless the test is one node, of an operator that we share."""
    nodes = onnx.load(str(folder / "model.onnx")).graph.node
    if len(nodes) != 1 or nodes[0].op_type not in TRANSLATORS:
        return None

    def tensor(name: str) -> Array:
        return numpy_helper.to_array(onnx.load_tensor(str(folder / "test_data_set_0" / name)))

    stored = (tensor(f"input_{i}.pb") for i in range(len(nodes[0].input)))
    return Node(
        nodes[0].op_type,
        {a.name: onnx.helper.get_attribute_value(a) for a in nodes[0].attribute},
        [next(stored) if name else None for name in nodes[0].input],
        tensor("output_0.pb"),
    )


def judge(library: ctypes.CDLL, node: Node) -> str | None:
    """What is wrong with the node's output, in the portable profile."""
    types = f"type={type_name(node, node.inputs[0])} dst_type={type_name(node, node.output)}"
    line, inputs = TRANSLATORS[node.op](node)
    line = f"{line} {types}"
    buffers = (ctypes.c_char_p * len(inputs))(*(x.tobytes() for x in inputs))
    output = node.output.tobytes()
    case, result = ctypes.c_void_p(), ctypes.c_void_p()
    failed = (
        library.opc_case_parse(line.encode(), ctypes.byref(case))
        or library.opc_reference(case, buffers, 0, ctypes.byref(result))
        or library.opc_judge(result, output, ctypes.c_size_t(len(output)))
    )
    library.opc_result_free(result)
    library.opc_case_free(case)
    return f"{line}: {library.opc_error().decode()}" if failed else None


def main(library_path: str, nodes: str) -> int:
    library = ctypes.CDLL(str(Path(library_path).resolve()))
    library.opc_error.restype = ctypes.c_char_p
    agreed: Counter[str] = Counter()
    left_out: dict[str, list[str]] = {}
    failures = []
    for folder in sorted(Path(nodes).iterdir()):
        node = read_node(folder)
        if node is None:
            continue
        try:
            fault = judge(library, node)
        except Inexpressible as reason:
            left_out.setdefault(str(reason), []).append(folder.name.removeprefix("test_"))
            continue
        if fault:
            failures.append(f"{folder.name}: {fault}")
        else:
            agreed[node.op] += 1
    failures += [f"no test of {op} agrees" for op in TRANSLATORS if op not in agreed]

    for why, names in sorted(left_out.items()):
        print(f"ONNX: no case line has {why}: {' '.join(names)}")
    print(
        f"ONNX: {agreed.total()} tests of {len(agreed)} operators agree; "
        f"{sum(map(len, left_out.values()))} cannot be expressed"
    )
    for failure in failures:
        print(f"FAILED {failure}", file=sys.stderr)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
