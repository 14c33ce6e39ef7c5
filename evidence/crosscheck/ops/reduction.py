from typing import Any

from torch import Tensor

KEYS = {"nan": "propagate"}


def compute(p: dict[str, Any], src: Tensor) -> Any:
    axes, mode = p["axes"], p["mode"]
    if mode == "mean" and not src.is_floating_point():
        src = src.double()
    if mode in ("sum", "mean", "min", "max"):
        return getattr(src, {"min": "amin", "max": "amax"}.get(mode, mode))(axes, True)
    for axis in axes:
        src = getattr(src, mode)(axis, True)
    return src
