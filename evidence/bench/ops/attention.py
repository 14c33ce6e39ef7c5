from collections.abc import Callable
from typing import Any


def peer(
    torch: Any, query: list[int], key: list[int], value: list[int], causal: list[int] | None = None
) -> Callable[[], object]:
    """For as many queries as keys, where PyTorch's causal mask is ours."""
    q, k, v = (torch.randn(shape, device="cuda") for shape in (query, key, value))
    attend = torch.nn.functional.scaled_dot_product_attention
    return lambda: attend(q, k, v, is_causal=causal == [1])
