from typing import Any

import torch
from torch import Tensor


def compute(p: dict[str, Any], **sources: Tensor) -> Any:
    return torch.cat([sources[name] for name in sorted(sources)], p["axis"])
