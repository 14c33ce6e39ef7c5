from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


def compute(
    p: dict[str, Any], src: Tensor, scale: Tensor | None = None, shift: Tensor | None = None
) -> Any:
    if p["mode"] == "group":
        return torch.group_norm(src, p["groups"], scale, shift, p["eps"])
    if p["mode"] == "layer":
        return F.layer_norm(src, src.shape[p["axis"] :], scale, shift, p["eps"])
    y = src * (src.square().mean([*range(p["axis"], src.ndim)], True) + p["eps"]).rsqrt()
    y = y if scale is None else y * scale
    return y if shift is None else y + shift
