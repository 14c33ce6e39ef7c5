from collections.abc import Callable
from typing import Any


def peer(torch: Any, src: list[int], weights: list[int], pad: list[int]) -> Callable[[], object]:
    x, w = torch.randn(src, device="cuda"), torch.randn(weights, device="cuda")
    return lambda: torch.nn.functional.conv2d(x, w, padding=pad[0])
