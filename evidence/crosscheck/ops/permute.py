from typing import Any

from torch import Tensor


def compute(p: dict[str, Any], src: Tensor) -> Any:
    return src.permute(p["order"])
