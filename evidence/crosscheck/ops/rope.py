from typing import Any

import torch
from torch import Tensor


def compute(p: dict[str, Any], src: Tensor, cos: Tensor, sin: Tensor) -> Any:
    """A turn is a product of complex numbers."""
    head, tail = src[..., : p["dims"]], src[..., p["dims"] :]
    if p["mode"] == "halves":
        turned = torch.complex(*head.chunk(2, -1)) * torch.complex(cos, sin)
        return torch.cat([turned.real, turned.imag, tail], -1)
    turned = torch.complex(head[..., ::2], head[..., 1::2]) * torch.complex(cos, sin)
    return torch.cat([torch.view_as_real(turned).flatten(-2), tail], -1)
