"""Operators that move elements, and resizing."""

import numpy as np

from .node import Array, Inexpressible, Node, Translation, Translators, listed, sizes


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
    if get("antialias"):
        raise Inexpressible("antialiasing")
    if coords not in ("half_pixel", "align_corners", "asymmetric"):
        raise Inexpressible(f"{coords} coordinates")
    scales = node.optional(1 if node.op == "Upsample" else 2, [])
    axes = get("axes", range(source.ndim))
    before, after = (np.take(x.shape, axes) for x in (source, node.output))
    if get("keep_aspect_ratio_policy") or (scales.size and (scales * before != after).any()):
        raise Inexpressible("a scale that is not the ratio of the sizes")
    shapes = f"src={sizes(source.shape)} dst={sizes(node.output.shape)}"
    return f"resample {shapes} mode={mode} coords={coords} nearest={nearest}", [source]


def broadcast(node: Node) -> Translation:
    source = node.inputs[0]
    return f"broadcast src={sizes(source.shape)} dst={sizes(node.output.shape)}", [source]


def transpose(node: Node) -> Translation:
    source = node.inputs[0]
    order = node.attributes.get("perm", range(source.ndim)[::-1])
    return f"permute src={sizes(source.shape)} order={listed(order)}", [source]


def shuffle_blocks(node: Node) -> Translation:
    (n, c, h, w), b = node.inputs[0].shape, node.attributes["blocksize"]
    if node.op == "SpaceToDepth":
        shape, order = (n, c, h // b, b, w // b, b), "0,3,5,1,2,4"
    elif node.attributes.get("mode") == b"CRD":
        shape, order = (n, c // b**2, b, b, h, w), "0,1,4,2,5,3"
    else:
        shape, order = (n, b, b, c // b**2, h, w), "0,3,4,1,5,2"
    return f"permute src={sizes(shape)} order={order}", node.inputs


def gather(node: Node) -> Translation:
    source, indices = node.inputs
    if (indices < 0).any():
        raise Inexpressible("indices that count from the end")
    line = f"gather src={sizes(source.shape)} indices={sizes(indices.shape)} axis={node.axis(0)}"
    return line, [source, indices.astype(np.int32)]


def concat(node: Node) -> Translation:
    shapes = ",".join(sizes(x.shape) for x in node.inputs)
    return f"concat src={shapes} axis={node.axis(0)}", node.inputs


def slice_line(node: Node, start: Array, step: Array) -> str:
    shapes = f"src={sizes(node.inputs[0].shape)} dst={sizes(node.output.shape)}"
    return f"slice {shapes} start={listed(start)} step={listed(step)}"


def slice_(node: Node) -> Translation:
    source, starts, ends = node.inputs[:3]
    axes, steps = node.optional(3, range(len(starts))), node.optional(4, [1] * len(starts))
    start, step = [0] * source.ndim, [1] * source.ndim
    for axis, *bounds in zip(axes, starts, ends, steps, strict=True):
        start[axis], _, step[axis] = slice(*bounds).indices(source.shape[axis])
    return slice_line(node, start, step), [source]


def pad(node: Node) -> Translation:
    """A slice pads with zeros, and the constant is added to those."""
    source = node.inputs[0]
    if node.attributes.get("mode", b"constant") != b"constant":
        raise Inexpressible("padding that repeats the source")
    pads = np.zeros((source.ndim, 2), int)
    pads[node.optional(3, range(source.ndim))] = node.inputs[1].reshape(2, -1).T
    border = np.pad(np.zeros(source.shape, np.float32), pads, constant_values=node.optional(2, 0))
    return f"{slice_line(node, -pads[:, 0], [1])} post=add:full", [source, border]


TRANSLATORS: Translators = {
    **dict.fromkeys(["Resize", "Upsample"], resize),
    **dict.fromkeys(["Expand", "Tile"], broadcast),
    **dict.fromkeys(["DepthToSpace", "SpaceToDepth"], shuffle_blocks),
    "Transpose": transpose,
    "Gather": gather,
    "Concat": concat,
    "Slice": slice_,
    "Pad": pad,
}
