"""Computes a golden dataset's float convolutions and resamplings with PyTorch.

opcert golden write data --network resnet50 --op conv
python3 pytorch.py data outputs
opcert golden compare data outputs
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file

FLOATS = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
NEAREST = {("half_pixel", "round_up"): "nearest-exact", ("asymmetric", "floor"): "nearest"}


def resample(x: torch.Tensor, shape: list[int], p: dict[str, Any]) -> Any:
    if p["mode"] == "nearest":
        return F.interpolate(x, shape[2:], mode=NEAREST[p["coords"], p["nearest"]])
    corners = {"half_pixel": False, "align_corners": True}[p["coords"]]
    mode = ["linear", "bilinear", "trilinear"][len(shape) - 3]
    return F.interpolate(x, shape[2:], mode=mode, align_corners=corners)


def conv(t: dict[str, torch.Tensor], p: dict[str, Any]) -> Any:
    pads = [n for pair in zip(p["pad"][::-1], p["pad_end"][::-1], strict=True) for n in pair]
    function = [F.conv1d, F.conv2d, F.conv3d][len(p["stride"]) - 1]
    src = F.pad(t["src"], pads)
    return function(src, t["weights"], t.get("bias"), p["stride"], 0, p["dilation"], p["groups"])


def resample_bwd(t: dict[str, torch.Tensor], p: dict[str, Any]) -> Any:
    x = torch.zeros(p["dst"], requires_grad=True)
    return torch.autograd.grad(resample(x, p["src"], p), x, t["src"])[0]


OPS: dict[str, Any] = {
    "conv": conv,
    "resample": lambda t, p: resample(t["src"], p["dst"], p),
    "resample_bwd": resample_bwd,
}
STEPS: dict[str, Any] = {
    "relu": lambda y, step, t: y.relu(),
    "clamp": lambda y, step, t: y.clamp(*step["args"]),
    "add:full": lambda y, step, t: y + t[step["input"]],
}


def compute(file: Path, p: dict[str, Any]) -> Any:
    """Raises KeyError for an op, type, rule or step that is not in the tables."""
    if p["type"] not in FLOATS:
        raise KeyError(p["type"])
    t = {name: tensor.float() for name, tensor in load_file(file).items()}
    y = OPS[p["op"]](t, p)
    for step in p["post"]:
        name = f"{step['name']}:{step['scope']}" if "scope" in step else step["name"]
        y = STEPS[name](y, step, t)
    return y.to(FLOATS[p["dst_type"]]).contiguous()


def main(data: Path, outputs: Path) -> None:
    outputs.mkdir(exist_ok=True)
    for case in json.loads((data / "manifest.json").read_text())["cases"]:
        try:
            dst = compute(data / case["file"], case["params"])
        except KeyError as missing:
            print(f"no output, since {missing} is not supported: {case['case']}")
        else:
            save_file({"dst": dst}, outputs / f"{case['id']}.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
