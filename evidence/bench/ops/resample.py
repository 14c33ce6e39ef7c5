from collections.abc import Callable
from typing import Any


def peer(torch: Any, src: list[int], dst: list[int], mode: str) -> Callable[[], object]:
    x, named = torch.randn(src, device="cuda"), mode.replace("linear", "bilinear")
    return lambda: torch.nn.functional.interpolate(x, dst[2:], mode=named)
