"""Convolutions, pooling and matrix products."""

import numpy as np

from .node import Array, Inexpressible, Node, Translation, Translators, sizes


def window(node: Node, kernel: Array, *, transposed: bool = False) -> tuple[str, Array, Array]:
    """The keys for strides, dilations and leading pads; the end pads; what ceil_mode adds."""
    axes, get = len(kernel), node.attributes.get
    stride, dilation = np.array(get("strides", [1] * axes)), np.array(get("dilations", [1] * axes))
    wide, narrow = (np.array(x.shape[2:]) for x in (node.inputs[0], node.output))
    if transposed:
        wide, narrow = narrow, wide
    total = (narrow - 1) * stride + (np.array(kernel) - 1) * dilation + 1 - wide
    before, after = np.array(get("pads", [0] * 2 * axes)).reshape(2, axes)
    if get("auto_pad", b"").startswith(b"SAME"):
        before = (total + (get("auto_pad") == b"SAME_LOWER")) // 2
        after = total - before
    keys = f"stride={sizes(stride)} dilation={sizes(dilation)} pad={sizes(before)}"
    return keys, after, total - before - after


def conv_line(node: Node, source: Array, weights: Array) -> str:
    keys, after, extra = window(node, weights.shape[2:], transposed=node.op == "ConvTranspose")
    keys = (
        f"src={sizes(source.shape)} weights={sizes(weights.shape)} {keys} "
        f"groups={node.attributes.get('group', 1)} pad_end={sizes(after)}"
    )
    return (
        f"deconv {keys} output_pad={sizes(-extra)}"
        if node.op == "ConvTranspose"
        else f"conv {keys}"
    )


def conv(node: Node) -> Translation:
    return f"{conv_line(node, *node.inputs[:2])} bias={len(node.inputs) - 2}", node.inputs


def quantised(node: Node) -> tuple[Array, Array, Array, str]:
    """The source, the weights, their zero point, and the other keys."""
    if node.op.endswith("Integer"):
        return (
            node.inputs[0],
            node.inputs[1],
            node.optional(3, 0),
            f"src_zero={node.optional(2, 0).item()}",
        )
    source, source_scale, source_zero, weights, weight_scale, weight_zero, scale, zero = node.inputs
    factor = (source_scale * weight_scale / scale).item()
    keys = f"src_zero={source_zero.item()} post=scale:{factor},round,linear:1:{zero.item()}"
    return source, weights, weight_zero, keys


def in_thirds(centred: Array, axis: int) -> Array:
    """A weight less its zero point can need 9 bits, so three copies of each channel share it."""
    thirds = np.moveaxis(centred.repeat(3, axis), axis, -1)
    thirds = (thirds + np.arange(thirds.shape[-1]) % 3) // 3
    return np.moveaxis(thirds, -1, axis).astype(np.int8)


def integer_conv(node: Node) -> Translation:
    source, weights, zero, keys = quantised(node)
    weights = in_thirds(weights.astype(int) - zero.reshape(-1, *[1] * (weights.ndim - 1)), 1)
    source = source.repeat(3, axis=1)
    return f"{conv_line(node, source, weights)} {keys}", [source, weights]


def pool(node: Node) -> Translation:
    source, counts = node.inputs[0], node.attributes.get("count_include_pad", 0)
    kernel = node.attributes.get("kernel_shape", source.shape[2:])
    keys, after, extra = window(node, kernel)
    if counts and (extra > 0).any():
        raise Inexpressible("a divisor that counts only some of the padding")
    mode = "max" if "Max" in node.op else f"mean count_pad={counts}"
    keys += f" kernel={sizes(kernel)} pad_end={sizes(after + extra.clip(0))}"
    return f"pool src={sizes(source.shape)} mode={mode} {keys}", [source]


def matmul_line(source: Array, weights: Array) -> str:
    """A vector is a row on the left, and a column on the right."""
    left, right = np.atleast_2d(source).shape, weights.shape + (1,) * (weights.ndim == 1)
    return f"matmul src={sizes(left)} weights={sizes(right)}"


def matmul(node: Node) -> Translation:
    return matmul_line(*node.inputs), node.inputs


def integer_matmul(node: Node) -> Translation:
    source, weights, zero, keys = quantised(node)
    source, weights = source.repeat(3, axis=-1), in_thirds(weights.astype(int) - zero, -2)
    return f"{matmul_line(source, weights)} {keys}", [source, weights]


def gemm(node: Node) -> Translation:
    get, operands = node.attributes.get, node.inputs[:2]
    transpose = ["none", "src", "weights", "both"][get("transA", 0) + 2 * get("transB", 0)]
    line = f"{matmul_line(*operands)} transpose={transpose}"
    addend = node.optional(2, np.float32(0)) * np.float32(get("beta", 1))
    if get("alpha", 1) == 1 and addend.shape == (1, node.output.shape[1]):
        return f"{line} bias=1", [*operands, addend]
    addend = np.broadcast_to(addend, node.output.shape)
    return f"{line} post=scale:{get('alpha', 1)},add:full", [*operands, addend]


TRANSLATORS: Translators = {
    **dict.fromkeys(["Conv", "ConvTranspose"], conv),
    **dict.fromkeys(["ConvInteger", "QLinearConv"], integer_conv),
    **dict.fromkeys(["MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool"], pool),
    **dict.fromkeys(["MatMulInteger", "QLinearMatMul"], integer_matmul),
    "MatMul": matmul,
    "Gemm": gemm,
}
