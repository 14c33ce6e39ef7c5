"""The case line of one ONNX node. Its inputs are the node's first ones, in their order."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from onnx import TensorProto

from .._case import Case
from .._errors import Error
from . import Inexpressible, sizes

_TYPES = dict(
    FLOAT="f32", FLOAT16="f16", BFLOAT16="bf16", INT32="s32", INT8="s8", UINT8="u8", BOOL="u8"
)


def _named(same: str, **others: str) -> dict[str, str]:
    return {**{name: name.lower() for name in same.split()}, **others}


_ELTWISE = _named(
    "Sum Sub Div Min Max Mod Pow And Or Xor",
    **dict(Add="sum", Mul="prod", Equal="eq", Less="lt", Greater="gt"),
    **dict(LessOrEqual="le", GreaterOrEqual="ge"),
)
_STEPS = _named(
    "Abs Acos Asin Cos Cosh Exp HardSwish Log Mish Not Relu Round Sin Sinh Softplus Sqrt Tanh",
    **dict(Sigmoid="logistic", Neg="scale:-1", Reciprocal="pow:-1"),
)
_REDUCTIONS = {
    **{f"Reduce{name}": name.lower() for name in "Sum Mean Prod Min Max".split()},
    **_named("ArgMin ArgMax"),
}


@dataclass
class Value:
    type: int
    shape: tuple[int, ...]
    data: Any = None  # if it is small and does not depend on the model's inputs

    def __str__(self) -> str:
        return sizes(self.shape)

    @property
    def type_name(self) -> str:
        name = TensorProto.DataType.Name(self.type)
        if name not in _TYPES:
            raise Inexpressible(f"no case has the type {name.lower()}")
        return _TYPES[name]


@dataclass
class Node:
    op: str
    opset: int
    attributes: dict[str, Any]
    inputs: list[Value | None]  # None for one that is left out
    output: Value
    maker: Node | None  # of the first input

    def __getitem__(self, position: int) -> Value:
        value = self.inputs[position] if position < len(self.inputs) else None
        if value is None:
            raise Inexpressible(f"it lacks input {position}")
        return value

    def has(self, position: int) -> bool:
        return position < len(self.inputs) and self.inputs[position] is not None

    def get(self, name: str, default: Any = None) -> Any:
        value = self.attributes.get(name, default)
        return value.decode(errors="replace") if isinstance(value, bytes) else value

    def known(self, position: int, attribute: str, default: Any) -> Any:
        """A list of numbers that is an input in later opsets, and an attribute in earlier ones."""
        if not self.has(position):
            value = self.get(attribute, default)
            return [value] if isinstance(value, (int, float)) else value
        if self[position].data is None:
            raise Inexpressible(f"its {attribute} are not constant")
        return self[position].data.reshape(-1).tolist()

    def axis(self, default: int) -> int:
        return int(self.get("axis", default) % max(len(self[0].shape), 1))

    def scalar(self, position: int) -> float | None:
        data = self[position].data if self.has(position) else None
        return float(data.item()) if data is not None and data.size == 1 else None


def _listed(items: Iterable[object]) -> str:
    return ",".join(map(str, items))


def _require(condition: object, lacking: str) -> None:
    if not condition:
        raise Inexpressible(f"no case has {lacking}")


def _convert(node: Node, post: str) -> str:
    return f"convert src={node[0]} post={post}"


def _eltwise(node: Node) -> str:
    if len(node.inputs) == 1:
        return _convert(node, "none")
    if node.op == "Pow" and node.scalar(1) is not None:
        return _convert(node, "square" if node.scalar(1) == 2 else f"pow:{node.scalar(1)}")
    is_signed = node[0].type_name in ("s8", "s32")
    _require(node.op != "Mod" or node.get("fmod") or not is_signed, "a floored remainder")
    wraps = " overflow=wrap" if node.output.type_name[0] in "su" else ""
    return f"eltwise src={_listed(node.inputs)} mode={_ELTWISE[node.op]}{wraps}"


def _activation(node: Node) -> str:
    get = node.get
    steps = {
        "LeakyRelu": f"leaky_relu:{get('alpha', 0.01)}",
        "Elu": f"elu:{get('alpha', 1)}",
        "Swish": f"swish:{get('alpha', 1)}",
        "HardSigmoid": f"linear:{get('alpha', 0.2)}:{get('beta', 0.5)},clamp:0:1",
        "Gelu": "gelu_tanh" if get("approximate") == "tanh" else "gelu_erf",
    }
    return _convert(node, {**_STEPS, **steps}[node.op])


def _erf(node: Node) -> str:
    """Exporters spell GELU out, and runtimes fuse it again."""
    maker = node.maker
    factor = maker.scalar(1) if maker and maker.op in ("Div", "Mul") else None
    root = math.sqrt(2 if maker and maker.op == "Div" else 0.5)
    _require(factor and math.isclose(factor, root, rel_tol=1e-3), "erf outside a GELU")
    return _convert(node, "gelu_erf")


def _clip(node: Node) -> str:
    (low,), (high,) = node.known(1, "min", -math.inf), node.known(2, "max", math.inf)
    if (low, high) == (0, math.inf):
        return _convert(node, "relu")
    return _convert(node, f"clamp:{max(low, -3.4028234e38)}:{min(high, 3.4028234e38)}")


def _scope(operand: Value, axis: int) -> str:
    """How a post-op's operand varies. `axis` is the source's for the operand's first."""
    varying = [axis + i for i, size in enumerate(operand.shape) if size > 1]
    return "scalar" if not varying else "channel" if varying == [1] else "full"


def _prelu(node: Node) -> str:
    scope = _scope(node[1], len(node[0].shape) - len(node[1].shape))
    return _convert(node, f"prelu:{scope}")


def _quantize(node: Node) -> str:
    scope = _scope(node[1], node.axis(1))
    if node.op == "QuantizeLinear":
        return _convert(node, f"div:{scope},round" + f",add:{scope}" * node.has(2))
    return _convert(node, f"sub:{scope}," * node.has(2) + f"mul:{scope}")


def _cast(node: Node) -> str:
    _require(node.output.type != TensorProto.BOOL, "a cast to bool")
    to_integer = node.output.type_name[0] in "su"
    _require(not to_integer or node[0].type_name[0] in "su", "a cast that truncates")
    return _convert(node, "none") + " overflow=wrap" * to_integer


def _window(node: Node, kernel: Iterable[int]) -> str:
    """Stride, dilation and padding. The output's size settles auto_pad and ceil_mode."""
    source, output = node[0].shape[2:], node.output.shape[2:]
    axes, automatic = len(source), node.get("auto_pad", "NOTSET")
    strides, dilations = node.get("strides", [1] * axes), node.get("dilations", [1] * axes)
    pads = list(node.get("pads", [0] * 2 * axes))
    for i, taps in enumerate(kernel):
        wide, narrow = (
            (output[i], source[i]) if node.op == "ConvTranspose" else (source[i], output[i])
        )
        total = (narrow - 1) * strides[i] + (taps - 1) * dilations[i] + 1 - wide
        total += node.get("output_padding", [0] * axes)[i]
        if automatic.startswith("SAME") or node.get("output_shape"):
            pads[i] = (max(total, 0) + (automatic != "SAME_UPPER")) // 2
            pads[axes + i] = max(total, 0) - pads[i]
        elif total > pads[i] + pads[axes + i]:
            _require(not node.get("count_include_pad"), "ceil_mode with count_include_pad")
            pads[axes + i] = total - pads[i]
    return (
        f"stride={sizes(strides)} dilation={sizes(dilations)} "
        f"pad={sizes(pads[:axes])} pad_end={sizes(pads[axes:])}"
    )


def _conv(node: Node) -> str:
    keys = f"src={node[0]} weights={node[1]} groups={node.get('group', 1)} "
    keys += _window(node, node[1].shape[2:])
    if node.op == "ConvInteger":
        return f"conv {keys} {_zero_point(node)}"
    if node.op == "ConvTranspose":
        added = sizes(node.get("output_padding", [0]))
        return f"deconv {keys} bias={node.has(2):d} output_pad={added}"
    return f"conv {keys} bias={node.has(2):d}"


def _zero_point(node: Node) -> str:
    """One that is computed as the model runs may be anything, so the type's middle stands in."""
    _require(node[1].type_name == "s8", "unsigned weights")
    _require(not any(node.known(3, "zero points", [])), "a zero point for weights")
    zero = node.scalar(2) if node.has(2) else 0
    return f"src_zero={128 * (node[0].type_name == 'u8') if zero is None else int(zero)}"


def _matmul(node: Node) -> str:
    source, weights = node[0].shape, node[1].shape
    source = source if len(source) > 1 else (1, *source)
    weights = weights if len(weights) > 1 else (*weights, 1)
    line = f"matmul src={sizes(source)} weights={sizes(weights)}"
    return f"{line} {_zero_point(node)}" if node.op == "MatMulInteger" else line


def _gemm(node: Node) -> str:
    transposed = bool(node.get("transA")) + 2 * bool(node.get("transB"))
    line = f"{_matmul(node)} transpose={('none', 'src', 'weights', 'both')[transposed]}"
    alpha, beta = node.get("alpha", 1), node.get("beta", 1)
    steps = [f"scale:{alpha}"] * (alpha != 1)
    if (
        node.has(2)
        and alpha == beta == 1
        and node[2].shape in [(n := node.output.shape[1],), (1, n)]
    ):
        return f"{line} bias=1"
    return f"{line} post={_listed(steps + [f'sum:{beta}'] * node.has(2)) or 'none'}"


def _pool(node: Node) -> str:
    kernel = node.get("kernel_shape", node[0].shape[2:])
    return (
        f"pool src={node[0]} mode={'max' if 'Max' in node.op else 'mean'} kernel={sizes(kernel)} "
        f"{_window(node, kernel)} count_pad={node.get('count_include_pad', 0)}"
    )


def _softmax(node: Node) -> str:
    shape, axis = node[0].shape, node.axis(-1 if node.opset >= 13 else 1)
    if node.opset < 13:  # it covered all the axes from that one on
        shape = (*shape[:axis], math.prod(shape[axis:]))
    return f"softmax src={sizes(shape)} axis={axis} log={node.op == 'LogSoftmax':d}"


def _norm(node: Node) -> str:
    line = f"norm src={node[0]} eps={node.get('epsilon', 1e-5)}"
    line += f" affine={'both' if node.has(2) else 'scale'}"
    if node.op in ("GroupNormalization", "InstanceNormalization"):
        return f"{line} mode=group groups={node.get('num_groups', node[0].shape[1])}"
    return (
        f"{line} mode={'layer' if node.op == 'LayerNormalization' else 'rms'} axis={node.axis(-1)}"
    )


def _batch_norm(node: Node) -> str:
    _require(not node.get("training_mode"), "batch normalisation in training")
    return _convert(node, "sub:channel,mul:channel,add:channel")


def _reduction(node: Node) -> str:
    rank, mode = len(node[0].shape), _REDUCTIONS[node.op]
    _require(not node.get("select_last_index"), "the last index of an extreme")
    axes = [node.axis(0)] if mode.startswith("arg") else node.known(1, "axes", [])
    if not rank or (not axes and node.get("noop_with_empty_axes")):
        return _convert(node, "none")
    axes = sorted(axis % rank for axis in axes or range(rank))
    return f"reduction src={node[0]} axes={_listed(axes)} mode={mode}"


def _attention(node: Node) -> str:
    _require(not node.get("softcap") and len(node.inputs) <= 4, "a soft cap or a cache")
    shapes = [node[i].shape for i in range(3)]
    if len(shapes[0]) == 3:
        heads = [node.get("q_num_heads", 1), *[node.get("kv_num_heads", 1)] * 2]
        shapes = [(b, h, t, d // h) for (b, t, d), h in zip(shapes, heads)]
    causal = node.get("is_causal", 0)
    _require(not causal or shapes[0][2] == shapes[1][2], "a causal mask aligned to the first key")
    line = "attention query={} key={} value={}".format(*map(sizes, shapes)) + f" causal={causal}"
    line += f" scale={node.get('scale')}" if node.get("scale") else ""
    return line + (f" mask={node[3]}" if node.has(3) else "")


def _rope(node: Node) -> str:
    shape = node[0].shape
    if len(shape) == 3:
        shape = (shape[0], heads := node.get("num_heads", 1), shape[1], shape[2] // heads)
    mode, dims = "pairs" if node.get("interleaved") else "halves", node.get("rotary_embedding_dim")
    return f"rope src={sizes(shape)} mode={mode} dims={dims or shape[-1]}"


def _resize(node: Node) -> str:
    mode, source, output = node.get("mode", "nearest"), node[0].shape, node.output.shape
    coords = node.get("coordinate_transformation_mode", "half_pixel")
    nearest = node.get("nearest_mode", "round_prefer_floor")
    nearest = {"round_prefer_floor": "round_down", "round_prefer_ceil": "round_up"}.get(
        nearest, nearest
    )
    if node.opset < 11:
        coords, nearest = "asymmetric", "floor"
    if coords == "pytorch_half_pixel" and all(
        o > 1 or i == 1 for i, o in zip(source[2:], output[2:])
    ):
        coords = "half_pixel"
    _require(not node.get("antialias"), "antialiasing")
    scales = node.known(1 if node.opset < 11 else 2, "scales", [])
    for axis, scale in zip(node.get("axes", range(len(source))), scales):
        _require(scale * source[axis] == output[axis], "a scale that is not the sizes' ratio")
    line = f"resample src={node[0]} dst={node.output} mode={mode} coords={coords}"
    return f"{line} nearest={nearest}" if mode == "nearest" else line


def _sliced(node: Node, start: Iterable[int], step: Iterable[int] = (1,)) -> str:
    return f"slice src={node[0]} dst={node.output} start={_listed(start)} step={_listed(step)}"


def _slice(node: Node) -> str:
    shape, starts = node[0].shape, node.known(1, "starts", [])
    start, step = [0] * len(shape), [1] * len(shape)
    axes, steps = (
        node.known(3, "axes", range(len(starts))),
        node.known(4, "steps", [1] * len(starts)),
    )
    for axis, first, by in zip(axes, starts, steps):
        start[axis] = min(max(first + shape[axis] * (first < 0), 0), shape[axis] - 1)
        step[axis] = by if node.output.shape[axis] > 1 else 1
    return _sliced(node, start, step)


def _pad(node: Node) -> str:
    zeros = node.get("mode", "constant") == "constant" and not any(node.known(2, "value", 0))
    _require(zeros, "padding other than zeros")
    start = [0] * len(node[0].shape)
    for axis, before in zip(node.known(3, "axes", range(len(start))), node.known(1, "pads", [])):
        start[axis] = -before
    return _sliced(node, start)


def _concat(node: Node) -> str:
    """Empty inputs, such as a cache at the first step, add nothing."""
    parts = [part for part in node.inputs if part and math.prod(part.shape)]
    if len(parts) == 1:
        return f"convert src={parts[0]}"
    return f"concat src={_listed(parts)} axis={node.axis(1)}"


def _permute(node: Node) -> str:
    order = node.get("perm", range(len(node[0].shape))[::-1])
    return f"permute src={node[0]} order={_listed(order) or 0}"


TRANSLATORS: dict[str, Callable[[Node], str]] = {
    **dict.fromkeys(_ELTWISE, _eltwise),
    **dict.fromkeys([*_STEPS, "LeakyRelu", "Elu", "Swish", "HardSigmoid", "Gelu"], _activation),
    **dict.fromkeys(_REDUCTIONS, _reduction),
    **dict.fromkeys(["Cast", "CastLike"], _cast),
    **dict.fromkeys(["QuantizeLinear", "DequantizeLinear"], _quantize),
    **dict.fromkeys(["Conv", "ConvInteger", "ConvTranspose"], _conv),
    **dict.fromkeys(["MatMul", "MatMulInteger"], _matmul),
    **dict.fromkeys(["MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool"], _pool),
    **dict.fromkeys(["Softmax", "LogSoftmax"], _softmax),
    **dict.fromkeys(
        [f"{kind}Normalization" for kind in ("Layer", "RMS", "Group", "Instance")], _norm
    ),
    **dict.fromkeys(["Resize", "Upsample"], _resize),
    **dict.fromkeys(["Expand", "Tile"], lambda n: f"broadcast src={n[0]} dst={n.output}"),
    "Attention": _attention,
    "BatchNormalization": _batch_norm,
    "Clip": _clip,
    "Concat": _concat,
    "Erf": _erf,
    "Gather": lambda n: f"gather src={n[0]} indices={n[1]} axis={n.axis(0)}",
    "Gemm": _gemm,
    "PRelu": _prelu,
    "Pad": _pad,
    "RotaryEmbedding": _rope,
    "Slice": _slice,
    "Split": lambda n: _sliced(n, [0]),  # its first part stands for all
    "Transpose": _permute,
}


def translate(node: Node) -> str:
    if node.op not in TRANSLATORS:
        raise Inexpressible("no op computes this")
    _require(math.prod(node.output.shape), "an empty tensor")
    types = f"type={node[0].type_name}"
    if not node.op.startswith("Arg"):  # indices are s32 here, whatever they are there
        types += f" dst_type={node.output.type_name}"
    try:
        case = Case(f"{TRANSLATORS[node.op](node)} {types}")
    except Error as error:
        raise Inexpressible(str(error)) from None
    except (IndexError, TypeError, ValueError, ZeroDivisionError) as error:
        raise Inexpressible(f"its attributes do not fit its inputs: {error}") from None
    _require(
        math.prod(case.tensors["dst"].shape) == math.prod(node.output.shape), "its output's size"
    )
    return case.line
