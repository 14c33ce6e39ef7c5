from typing import Any

import torch.nn.functional as F
from torch import Tensor


def compute(p: dict[str, Any], src: Tensor, weights: Tensor, bias: Tensor | None = None) -> Any:
    """PyTorch cuts both ends alike and limits output_pad, so other cases are cut afterwards."""
    if not src.is_floating_point():
        src, weights, bias = src.double(), weights.double(), None if bias is None else bias.double()
    deconv = getattr(F, f"conv_transpose{src.dim() - 2}d")
    stride, pad, more, dilation = p["stride"], p["pad"], p["output_pad"], p["dilation"]
    if pad == p["pad_end"] and all(n < step for n, step in zip(more, stride, strict=True)):
        return deconv(src, weights, bias, stride, pad, more, p["groups"], dilation)
    whole = deconv(src, weights, None, stride, 0, 0, p["groups"], dilation)
    whole = F.pad(whole, [n for extra in more[::-1] for n in (0, extra)])
    for axis, (first, last) in enumerate(zip(pad, p["pad_end"], strict=True), 2):
        whole = whole.narrow(axis, first, whole.shape[axis] - first - last)
    return whole if bias is None else whole + bias.reshape(-1, *[1] * len(pad))
