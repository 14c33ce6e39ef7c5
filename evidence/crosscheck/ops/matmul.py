from typing import Any

import gguf
import torch
from torch import Tensor

FORMATS = ("q4_0", "q8_0", "q4_k", "q6_k", "mxfp4")


def compute(p: dict[str, Any], src: Tensor, weights: Tensor, bias: Tensor | None = None) -> Any:
    """The gguf package unpacks block weights."""
    if p["weights_type"] in FORMATS:
        kind = gguf.GGMLQuantizationType[p["weights_type"].upper()]
        weights = torch.from_numpy(gguf.dequantize(weights.byte().numpy(), kind))
    src = src.mT if p["transpose"] in ("src", "both") else src
    weights = weights.mT if p["transpose"] in ("weights", "both") else weights
    product = (src - p["src_zero"]) @ weights
    return product if bias is None else product + bias
