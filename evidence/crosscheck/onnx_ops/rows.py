"""Reductions, normalisations, and the operators of attention."""

import numpy as np

from .node import Array, Inexpressible, Node, Translation, Translators, listed, sizes


def softmax(node: Node) -> Translation:
    keys = f"axis={node.axis(-1)} log={int(node.op == 'LogSoftmax')}"
    return f"softmax src={sizes(node.inputs[0].shape)} {keys}", node.inputs


def norm(node: Node) -> Translation:
    source, get = node.inputs[0], node.attributes.get
    keys = {
        "LayerNormalization": f"layer axis={node.axis(-1)}",
        "RMSNormalization": f"rms axis={node.axis(-1)}",
        "GroupNormalization": f"group groups={get('num_groups')}",
        "InstanceNormalization": f"group groups={source.shape[1]}",
    }[node.op]
    keys += f" eps={get('epsilon', 1e-5)} affine={'both' if len(node.inputs) > 2 else 'scale'}"
    return f"norm src={sizes(source.shape)} mode={keys}", node.inputs


def reduction(node: Node) -> Translation:
    source, get = node.inputs[0], node.attributes.get
    axes = [*node.optional(1, get("axes", []))]
    if node.op.startswith("Arg"):
        axes, node.output = [node.axis(0)], node.output.astype(np.int32)
    if get("select_last_index"):  # the first index of the mirrored row
        source, node.output = np.flip(source, axes), source.shape[axes[0]] - 1 - node.output
    if not axes and get("noop_with_empty_axes"):
        raise Inexpressible("a reduction over no axis")
    axes = sorted(axis % source.ndim for axis in axes or range(source.ndim))
    mode = node.op.removeprefix("Reduce").lower()
    return f"reduction src={sizes(source.shape)} axes={listed(axes)} mode={mode}", [source]


def split_heads(x: Array, heads: int) -> Array:
    """To B x H x T x D, from B x T x HD."""
    return x if x.ndim == 4 else x.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2)


def rope(node: Node) -> Translation:
    """Each of ONNX's batches has tables of its own, so all their positions become one axis."""
    get, tables = node.attributes.get, node.inputs[1:3]
    if len(node.inputs) > 3:
        tables = [table[node.inputs[3]] for table in tables]
    source, node.output = (
        split_heads(x, get("num_heads", 1)).swapaxes(0, 1) for x in (node.inputs[0], node.output)
    )
    heads, batch, positions, length = source.shape
    dims = get("rotary_embedding_dim") or length
    keys = f"mode={'pairs' if get('interleaved') else 'halves'} dims={dims}"
    tables = [table[..., : dims // 2] for table in tables]
    return f"rope src={heads}x{batch * positions}x{length} {keys}", [source, *tables]


def attention_mask(node: Node, queries: int, keys: int, past: int) -> Array:
    """All that the node hides or adds, but for a causal mask that ends with the last key."""
    mask = node.optional(3, np.zeros((1, keys)))
    if mask.dtype == bool:
        mask = np.where(mask, 0, -np.inf)
    missing = [(0, 0)] * (mask.ndim - 1) + [(0, keys - mask.shape[-1])]
    mask = np.pad(mask, missing, constant_values=-np.inf)
    mask = np.where(np.arange(keys) < node.optional(6, keys).reshape(-1, 1, 1, 1), mask, -np.inf)
    if node.attributes.get("is_causal") and past + queries != keys:
        mask = np.where(np.tri(queries, keys, past, bool), mask, -np.inf)
    return mask.astype(np.float32)


def attention(node: Node) -> Translation:
    get = node.attributes.get
    if get("softcap"):
        raise Inexpressible("scores capped by tanh")
    query, node.output = (
        split_heads(x, get("q_num_heads", 1)) for x in (node.inputs[0], node.output)
    )
    key, value = (split_heads(x, get("kv_num_heads", 1)) for x in node.inputs[1:3])
    past = node.inputs[4].shape[2] if node.optional(4, 0).ndim else 0
    if past:
        key, value = (
            np.concatenate(pair, 2) for pair in zip(node.inputs[4:6], (key, value), strict=True)
        )
    inputs = {"query": query, "key": key, "value": value}
    mask = attention_mask(node, query.shape[2], key.shape[2], past)
    if mask.any():
        inputs["mask"] = mask
    causal = get("is_causal", 0) and past + query.shape[2] == key.shape[2]
    keys = " ".join(f"{name}={sizes(x.shape)}" for name, x in inputs.items())
    keys += f" scale={get('scale', 'auto')} causal={int(causal)}"
    if query.dtype == np.float16:  # and so is every step of the test's own arithmetic
        keys += " accumulate=f16 precision=f16"
    return f"attention {keys}", [*inputs.values()]


TRANSLATORS: Translators = {
    **dict.fromkeys(["Softmax", "LogSoftmax"], softmax),
    **{f"{kind}Normalization": norm for kind in ("Layer", "RMS", "Group", "Instance")},
    **{f"Reduce{mode}": reduction for mode in ("Sum", "Mean", "Prod", "Min", "Max")},
    **dict.fromkeys(["ArgMin", "ArgMax"], reduction),
    "RotaryEmbedding": rope,
    "Attention": attention,
}
