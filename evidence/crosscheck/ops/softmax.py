from typing import Any

from torch import Tensor


def compute(p: dict[str, Any], src: Tensor, mask: Tensor | None = None) -> Any:
    scores = src * p["scale"] if mask is None else src * p["scale"] + mask
    return scores.log_softmax(p["axis"]) if p["log"] else scores.softmax(p["axis"])
