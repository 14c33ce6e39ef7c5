"""Checks some of PyTorch's kernels. Usage: with_pytorch.py [CASES [DEVICE]], such as 200 cuda."""

import sys
from typing import Any

import opcert
import torch
import torch.nn.functional as F


def linear(case: opcert.Case, src: Any, weights: Any) -> Any:
    return F.linear(src, weights)


def conv(case: opcert.Case, src: Any, weights: Any, bias: Any) -> Any:
    return F.conv2d(src, weights, bias, case.params["stride"], case.params["pad"])


def softmax(case: opcert.Case, src: Any) -> Any:
    return src.softmax(-1)


def layer_norm(case: opcert.Case, src: Any, scale: Any, shift: Any) -> Any:
    return F.layer_norm(src, scale.shape, scale, shift, case.params["eps"])


def relu(case: opcert.Case, src: Any) -> Any:
    return src.relu()


cases = int(sys.argv[1]) if sys.argv[1:] else 200
like = torch.empty(0, device=sys.argv[2] if sys.argv[2:] else "cpu")  # inputs come as such tensors
torch.backends.cudnn.allow_tf32 = False  # or else say so in the case, with precision=tf32
checks: list[tuple[Any, str, list[str]]] = [
    (linear, "matmul src=4x64 weights=8x64 transpose=weights", []),
    (conv, "conv src=1x3x16x16 weights=8x3x3x3 bias=1", ["stride", "pad"]),
    (softmax, "softmax src=4x100", []),
    (layer_norm, "norm src=4x100 mode=layer affine=both", []),
    (relu, "convert src=1000 type=bf16 post=relu", []),
]
reports = [opcert.check(f, line, vary=vary, like=like, cases=cases) for f, line, vary in checks]
sys.exit(not all(reports))
