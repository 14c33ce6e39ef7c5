from typing import Any

import torch.nn.functional as F
from torch import Tensor


def compute(p: dict[str, Any], src: Tensor) -> Any:
    """Pads far enough, flips the axes that step down, and takes an ordinary slice."""
    for axis, (size, start, step) in enumerate(zip(p["dst"], p["start"], p["step"], strict=True)):
        src = src.movedim(axis, -1)
        if step < 0:
            src, start, step = src.flip(-1), src.shape[-1] - 1 - start, -step
        margin = abs(start) + size * step + 1
        if margin > 1 << 20:
            raise NotImplementedError("its padding would not fit in memory")
        src = F.pad(src, (margin, margin))[..., margin + start :]
        src = src[..., ::step][..., :size] if step else src[..., :1].repeat_interleave(size, -1)
        src = src.movedim(-1, axis)
    return src
