from collections.abc import Callable
from typing import Any


def peer(torch: Any, src: list[int], weights: list[int], transpose: str) -> Callable[[], object]:
    x, w = torch.randn(src, device="cuda"), torch.randn(weights, device="cuda")
    return lambda: x @ (w.mT if transpose == "weights" else w)
