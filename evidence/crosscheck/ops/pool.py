from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

KEYS = {"nan": "propagate"}


def compute(p: dict[str, Any], src: Tensor) -> Any:
    """PyTorch pads both ends alike and by at most half a kernel, so other padding is done first."""
    axes, x = len(p["kernel"]), src if src.is_floating_point() else src.double()
    kernel, stride, dilation, pad = p["kernel"], p["stride"], p["dilation"], p["pad"]
    pads = [n for pair in zip(pad[::-1], p["pad_end"][::-1], strict=True) for n in pair]
    fits = all(2 * n <= k <= size for n, k, size in zip(pad, kernel, x.shape[2:], strict=True))
    native = fits and pad == p["pad_end"]
    if p["mode"] == "max":
        x, pad = (x, pad) if native else (F.pad(x, pads, value=-torch.inf), 0)
        return getattr(F, f"max_pool{axes}d")(x, kernel, stride, pad, dilation)
    if native and max(dilation) == 1:
        return getattr(F, f"avg_pool{axes}d")(x, kernel, stride, pad, False, bool(p["count_pad"]))

    def sums(y: Tensor) -> Any:
        for axis in range(axes):
            reach = (kernel[axis] - 1) * dilation[axis] + 1
            y = y.unfold(2 + axis, reach, stride[axis])[..., :: dilation[axis]]
        return y.flatten(-axes).sum(-1)

    return sums(F.pad(x, pads)) / sums(F.pad(torch.ones_like(x), pads, value=p["count_pad"]))
