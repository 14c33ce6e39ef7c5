"""The work of one step of a GGUF model.

The file holds no graph. The names and shapes of its tensors give the matrix products, look-ups and
norms, and its metadata gives each block's attention.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import gguf

from .._errors import Error
from . import Step, sizes

_DIMS = {"tokens": 1, "context": 256}
_FLOATS = ("f32", "f16", "bf16")
# These turn neighbours, and the others turn the two halves of a head.
_ROPE_IN_PAIRS = """arctic baichuan chatglm cohere2 command-r deci deepseek deepseek2 glm4 granite
    granitemoe internlm2 llama llama4 minicpm olmo smollm3 xverse""".split()
_WITH_GELU = ("gemma", "gpt", "bert", "phi2", "falcon", "starcoder", "bloom", "mpt")


class _Model:
    def __init__(self, reader: Any, dims: Mapping[str, int]) -> None:
        self.fields, self.tokens, self.context = reader.fields, dims["tokens"], dims["context"]
        self.tensors = {tensor.name: tensor for tensor in reader.tensors}
        field = self.fields.get("general.architecture")
        self.architecture = str(field.contents()) if field else ""

    def number(self, key: str, block: int = 0) -> Any:
        """A value of the metadata, or 0. Some have one for each block."""
        field = self.fields.get(f"{self.architecture}.{key}")
        value = field.contents() if field else 0
        value = value[block] if isinstance(value, list) and block < len(value) else value
        return value if isinstance(value, (int, float)) else 0

    def product(self, name: str, shape: list[int], kind: str) -> Step:
        """Of a stack of experts, one is used at a time."""
        return Step(
            name,
            f"matmul src={self.tokens}x{shape[-1]} weights={sizes(shape[-2:])} transpose=weights "
            f"weights_type={'auto' if kind == 'f32' else kind}",
        )

    def norm(self, name: str, length: int) -> Step:
        rms = self.number("attention.layer_norm_rms_epsilon")
        eps = rms or self.number("attention.layer_norm_epsilon") or 1e-5
        affine = "both" if name.removesuffix("weight") + "bias" in self.tensors else "scale"
        keys = f"mode={'rms' if rms else 'layer'} eps={eps} affine={affine}"
        return Step(name, f"norm src={self.tokens}x{length} {keys}")

    def of_tensor(self, tensor: Any) -> Iterator[Step]:
        name, kind = tensor.name, tensor.tensor_type.name.lower()
        shape = [int(size) for size in reversed(tensor.shape)]
        role = name.rpartition(".")[0].rpartition(".")[2]
        if "norm" in role and len(shape) == 1:
            yield self.norm(name.removesuffix("bias").removesuffix("weight") + "weight", shape[0])
        elif name.endswith(".bias") and len(shape) == 1:
            yield Step(name, f"eltwise src={self.tokens}x{shape[0]},{shape[0]}")
        elif role in ("token_embd", "position_embd", "token_types"):
            line = f"gather src={sizes(shape)} indices={self.tokens} type={kind} dst_type=f32"
            yield (
                Step(name, line)
                if kind in _FLOATS
                else Step(name, reason=f"no gather reads {kind}")
            )
            is_causal = "bert" not in self.architecture
            if role == "token_embd" and "output.weight" not in self.tensors and is_causal:
                yield self.product(f"{name}, as the output's weights", shape, kind)
        elif "conv" not in role and (len(shape) == 2 or role.endswith("_exps")):
            yield self.product(name, shape, kind)
        else:
            yield Step(name, reason="its use is not known")

    def of_block(self, block: int) -> Iterator[Step]:
        name, tokens = f"blk.{block}", self.tokens
        width, heads = self.number("embedding_length"), self.number("attention.head_count", block)
        if heads:
            groups = self.number("attention.head_count_kv", block) or heads
            depth = self.number("attention.key_length") or width // heads
            values = self.number("attention.value_length") or depth
            causal = "bert" not in self.architecture
            keys = f"1x{groups}x{max(self.context, tokens) if causal else tokens}"
            yield Step(
                f"{name} attention",
                f"attention query=1x{heads}x{tokens}x{depth} key={keys}x{depth} "
                f"value={keys}x{values} causal={causal:d}",
            )
            turned = self.number("rope.dimension_count")
            mode = "pairs" if self.architecture in _ROPE_IN_PAIRS else "halves"
            for count in (heads, groups) if turned or self.number("rope.freq_base") else ():
                line = f"rope src=1x{count}x{tokens}x{depth} mode={mode} dims={turned or depth}"
                yield Step(f"{name} rope", line)
        hidden = self.number("expert_feed_forward_length") or self.number(
            "feed_forward_length", block
        )
        if hidden:
            gelu = any(word in self.architecture for word in _WITH_GELU)
            gated = any(t.startswith(f"{name}.ffn_gate") for t in self.tensors)
            post = ("gelu_tanh" if gelu else "swish:1") + ",mul:full" * gated
            yield Step(f"{name} activation", f"convert src={tokens}x{hidden} post={post}")
        if width:
            yield Step(f"{name} residual", f"eltwise src={tokens}x{width},{tokens}x{width}")


def steps(path: str, dims: Mapping[str, int]) -> Iterator[Step]:
    for name, size in dims.items():
        if name not in _DIMS or size < 1:
            raise Error(f"--dim {name}={size}: a GGUF model takes tokens and context, from 1 up")
    try:
        model = _Model(gguf.GGUFReader(path), {**_DIMS, **dims})
    except (ValueError, IndexError, KeyError, OverflowError, MemoryError) as error:
        raise Error(f"this is not a whole GGUF file: {error}") from None
    if not model.tensors:
        raise Error("it holds no tensor")
    for tensor in model.tensors.values():
        yield from model.of_tensor(tensor)
    for block in range(min(int(model.number("block_count")), len(model.tensors))):
        yield from model.of_block(block)
