"""Operators that work on each element alone."""

# mypy: disable-error-code="import-not-found, import-untyped"
import numpy as np
import onnx

from .node import Array, Inexpressible, Node, Translation, Translators, sizes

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
    if node.attributes.get("block_size"):
        raise Inexpressible("scales in blocks along an axis")
    scale, zero = spread(node, node.inputs[1]), spread(node, node.optional(2, 0))
    if node.op == "QuantizeLinear":
        return convert(node, "div:full,round,add:full", scale, zero)
    return convert(node, "sub:full,mul:full", zero, scale)


def activation(node: Node) -> Translation:
    get = node.attributes.get
    if get("to") == onnx.TensorProto.BFLOAT16:
        if (
            node.inputs[0].dtype == np.float32
            and (node.output.view(np.uint16) == node.inputs[0].view(np.uint32) >> 16).all()
        ):
            raise Inexpressible("a bfloat16 made by truncation")
    if node.op == "Clip" and node.optional(1, -3e38) > node.optional(2, 3e38):
        raise Inexpressible("a lower limit above the upper one")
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


TRANSLATORS: Translators = {
    **dict.fromkeys(MODES, eltwise),
    **dict.fromkeys([*STEPS, "LeakyRelu", "Elu", "HardSigmoid", "PRelu", "Clip"], activation),
    **dict.fromkeys(["QuantizeLinear", "DequantizeLinear"], quantize),
}
