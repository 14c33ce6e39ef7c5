from typing import Any

from torch import Tensor


def compute(p: dict[str, Any], src: Tensor, indices: Tensor) -> Any:
    return src[(slice(None),) * p["axis"] + (indices,)]
