from typing import Any

import torch
from torch import Tensor


def compute(
    p: dict[str, Any], query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None
) -> Any:
    key, value = (x.repeat_interleave(query.shape[1] // x.shape[1], 1) for x in (key, value))
    scores = query @ key.mT * p["scale"]
    if mask is not None:
        scores += mask
    if p["causal"]:
        queries, keys = scores.shape[2:]
        scores.masked_fill_(torch.ones(queries, keys).tril(keys - queries) == 0, -torch.inf)
    return scores.softmax(-1) @ value
