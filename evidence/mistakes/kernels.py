"""Ten mistakes that writers of kernels make. Each kernel is right until `wrong` is set."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from opcert import Case, Launch


@dataclass
class Mistake:
    name: str
    example: str
    kernel: Callable[..., Any]
    usual: Callable[..., Any]  # what a usual test compares it with, given torch and the inputs
    elements: int  # the most that the reduced case's first input may have


MISTAKES: list[Mistake] = []
ON_GPU: list[Mistake] = []


def mistake(
    name: str, example: str, usual: Callable[..., Any], elements: int, into: Any = MISTAKES
) -> Callable[[Callable[..., Any]], None]:
    return lambda kernel: into.append(Mistake(name, example, kernel, usual, elements))


def product(torch: Any, src: Any, weights: Any) -> Any:
    return (src.double() @ weights.double()).to(src.dtype)


@mistake("A ragged tail is dropped", "matmul src=32x128 weights=128x32", product, 1)
def ragged_tail(wrong: bool, case: Case, src: Any, weights: Any) -> Any:
    k = len(weights) // 32 * 32 if wrong else len(weights)
    return src[:, :k] @ weights[:k]


@mistake("Tiles are summed in f16", "matmul src=32x128 weights=128x32 type=f16", product, 65)
def half_sums(wrong: bool, case: Case, src: Any, weights: Any) -> Any:
    total: Any = np.zeros((len(src), weights.shape[1]), np.float16 if wrong else np.float32)
    for k in range(0, len(weights), 64):
        total += src[:, k : k + 64].astype(np.float32) @ weights[k : k + 64].astype(np.float32)
    return total.astype(np.float16)


@mistake("Factors are cut to TF32", "matmul src=32x128 weights=128x32", product, 1)
def tf32(wrong: bool, case: Case, src: Any, weights: Any) -> Any:
    if wrong:
        src, weights = ((x.view(np.int32) & -8192).view(np.float32) for x in (src, weights))
    return src @ weights


PAST_THE_END = "convert src=1024 post=scale:2", lambda torch, src: 2 * src, 1


@mistake("A write past the end, on the host", *PAST_THE_END)
def past_the_end(wrong: bool, case: Case, src: Any) -> Any:
    dst, whole_vectors = case.output(), (src.size + 7) // 8 * 8
    length = (whole_vectors if wrong else src.size,)
    as_strided(dst, length)[:] = 2 * as_strided(src, length)
    return dst


@mistake("The same, in a Launch", *PAST_THE_END)
def past_the_end_in_opencl(wrong: bool, case: Case, src: Any) -> Any:
    source = """kernel void twice(global const float *src, global float *dst, int n)
    {
        int i = get_global_id(0);
        if (WRONG || i < n)
            dst[i] = 2 * src[i];
    }"""
    args, items = [src, case.output(), src.size], (src.size + 63) // 64 * 64
    return Launch(source, "twice", args, items, 64, f"-DWRONG={wrong:d}")


@mistake("The same, in CUDA", *PAST_THE_END, into=ON_GPU)
def past_the_end_in_cuda(wrong: bool, case: Case, src: Any) -> Any:
    import cupy

    source = """extern "C" __global__ void twice(const float *src, float *dst, int n)
    {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (WRONG || i < n)
            dst[i] = 2 * src[i];
    }"""
    src = cupy.asarray(src)
    dst = case.output(like=src)
    twice = cupy.RawKernel(source, "twice", (f"-DWRONG={wrong:d}",))
    twice(((src.size + 63) // 64,), (64,), (src, dst, np.int32(src.size)))
    return dst


@mistake("Softmax leaves out its maximum", "softmax src=8x128", lambda _, x: x.softmax(-1), 4)
def softmax(wrong: bool, case: Case, src: Any) -> Any:
    powers = np.exp(src if wrong else src - src.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def usual_norm(torch: Any, src: Any) -> Any:
    return torch.nn.functional.layer_norm(src, src.shape[-1:])


@mistake("A variance is taken in one pass", "norm src=8x128 mode=layer", usual_norm, 4)
def one_pass_variance(wrong: bool, case: Case, src: Any) -> Any:
    mean = src.mean(-1, keepdims=True)
    if wrong:
        variance = (src * src).mean(-1, keepdims=True) - mean * mean
    else:
        variance = np.square(src - mean).mean(-1, keepdims=True)
    return (src - mean) / np.sqrt(variance + np.float32(1e-5))


def usual_pool(torch: Any, src: Any) -> Any:
    return torch.nn.functional.max_pool2d(src, 3, 2, 1)


@mistake("Max pooling pads with 0", "pool src=1x8x32x32 kernel=3 stride=2 pad=1", usual_pool, 2)
def zero_padding(wrong: bool, case: Case, src: Any) -> Any:
    padded = np.pad(src, [(0, 0)] * 2 + [(1, 1)] * 2, constant_values=0 if wrong else -np.inf)
    return sliding_window_view(padded, (1, 1, 3, 3))[:, :, ::2, ::2].max((4, 5, 6, 7))


def usual_cast(torch: Any, src: Any) -> Any:
    return (16 * src).round().clamp(-128, 127).to(torch.int8)


@mistake("A cast to s8 wraps", "convert src=1024 dst_type=s8 post=scale:16", usual_cast, 16)
def wrapping_cast(wrong: bool, case: Case, src: Any) -> Any:
    whole = np.nan_to_num(np.rint(16 * src))
    return (whole if wrong else whole.clip(-128, 127)).astype(np.int32).astype(np.int8)


@mistake("bf16 is cut, not rounded", "convert src=1024 dst_type=bf16", lambda _, x: x.bfloat16(), 4)
def truncated_bf16(wrong: bool, case: Case, src: Any) -> Any:
    bf16 = case.tensors["dst"].dtype
    return (src.view(np.uint32) >> 16).astype(np.uint16).view(bf16) if wrong else src.astype(bf16)


def usual_attention(torch: Any, query: Any, key: Any, value: Any) -> Any:
    mask = torch.full((query.shape[2], key.shape[2]), -torch.inf).triu(1)
    return (query @ key.mT / query.shape[3] ** 0.5 + mask).softmax(-1) @ value


@mistake(
    "A causal mask ignores cached keys",
    "attention query=1x2x16x32 key=1x2x16x32 value=1x2x16x32 causal=1",
    usual_attention,
    1,
)
def causal_mask(wrong: bool, case: Case, query: Any, key: Any, value: Any) -> Any:
    key, value = (x.repeat(query.shape[1] // x.shape[1], 1) for x in (key, value))
    scores = query @ key.swapaxes(2, 3) * np.float32(case.params["scale"])
    queries, keys = scores.shape[2:]
    seen = np.tri(queries, keys, 0 if wrong else keys - queries, bool)
    scores = np.where(seen, scores, np.float32(-np.inf))
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True) @ value
