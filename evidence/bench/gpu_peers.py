"""Times opcert's OpenCL kernels beside cuDNN, PyTorch and a plain copy, on one NVIDIA card."""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

BATCH = 32
REPEAT = 25

# Channels, filters, image size and kernel size, from ResNet-50.
LAYERS = [
    (256, 64, 56, 1),
    (512, 128, 28, 1),
    (1024, 256, 14, 1),
    (64, 64, 56, 3),
    (256, 256, 14, 3),
]

# Each of these cases moves several times as much as a card's cache holds.
SHAPE = (BATCH, 256, 56, 56)
SRC = "x".join(map(str, SHAPE))
UPSAMPLE = f"resample src={SRC} dst={BATCH}x256x112x112"
MEMORY_BOUND = {
    "eltwise sum": f"eltwise src={SRC},{SRC}",
    "broadcast over the batch": f"broadcast src=1x256x112x112 dst={BATCH}x256x112x112",
    "convert f32 to f16": f"convert src={BATCH}x256x112x112 dst_type=f16",
    "resample nearest": f"{UPSAMPLE} mode=nearest",
    "resample bilinear": f"{UPSAMPLE} mode=linear",
}


@dataclass(frozen=True)
class Timing:
    """A line of `opcert bench --json`."""

    variant: str
    seconds: float
    gflops: float
    gbps: float
    copy_gbps: float


def time_opcert(command: Sequence[str], case: str) -> Timing:
    """The fastest variant. opcert times only those whose output passes."""
    run = subprocess.run([*command, case], stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode:
        sys.exit(f"gpu_peers: opcert bench exited with {run.returncode} on: {case}")
    best = min(map(json.loads, run.stdout.splitlines()), key=lambda line: line["seconds"])
    return Timing(*(best[field] for field in Timing.__dataclass_fields__))


def time_torch(torch: Any, work: Callable[[], object]) -> float:
    """The median in seconds. Calls are queued in a row, so that launching them is not counted."""
    for _ in range(5):
        work()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(REPEAT + 1)]
    work()
    events[0].record()
    for event in events[1:]:
        work()
        event.record()
    torch.cuda.synchronize()
    return float(statistics.median(a.elapsed_time(b) for a, b in pairwise(events))) / 1e3


def compare_convolutions(torch: Any, command: Sequence[str]) -> None:
    print(f"\n{f'conv, f32, batch {BATCH}':28}{'variant':14}{'TFLOP/s':>8}{'cuDNN':>8}{'ratio':>8}")
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    ratios = []
    for channels, filters, size, kernel in LAYERS:
        ours = time_opcert(
            command,
            f"conv src={BATCH}x{channels}x{size}x{size} "
            f"weights={filters}x{channels}x{kernel}x{kernel} pad={kernel // 2}",
        )
        src = torch.randn(BATCH, channels, size, size, device="cuda")
        weights = torch.randn(filters, channels, kernel, kernel, device="cuda")
        convolve = partial(torch.nn.functional.conv2d, src, weights, padding=kernel // 2)
        ratio = time_torch(torch, convolve) / ours.seconds
        ratios.append(ratio)
        name = f"{kernel}x{kernel} {channels}->{filters} at {size}x{size}"
        rate = ours.gflops / 1e3
        print(f"{name:28}{ours.variant:14}{rate:8.1f}{rate / ratio:8.1f}{ratio:8.2f}")
    print(f"{'geometric mean':58}{statistics.geometric_mean(ratios):8.2f}")


def compare_with_copy(timings: dict[str, Timing]) -> None:
    print(f"\n{'large tensors':28}{'variant':14}{'GB/s':>8}{'copy':>8}{'ratio':>8}")
    for name, t in timings.items():
        print(f"{name:28}{t.variant:14}{t.gbps:8.0f}{t.copy_gbps:8.0f}{t.gbps / t.copy_gbps:8.2f}")


def compare_resampling(torch: Any, timings: dict[str, Timing]) -> None:
    print(f"\n{f'{SRC} upsampled 2x':28}{'variant':14}{'GB/s':>8}{'PyTorch':>8}{'ratio':>8}")
    src = torch.randn(*SHAPE, device="cuda")
    for mode in ("nearest", "bilinear"):
        ours = timings[f"resample {mode}"]
        upsample = partial(torch.nn.functional.interpolate, src, scale_factor=2, mode=mode)
        ratio = time_torch(torch, upsample) / ours.seconds
        print(f"{mode:28}{ours.variant:14}{ours.gbps:8.0f}{ours.gbps / ratio:8.0f}{ratio:8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opcert", help="the path of the program")
    parser.add_argument("--icd", default="libnvidia-opencl.so.1", help="the card's OpenCL driver")
    args = parser.parse_args()
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        print("No GPU comparison: PyTorch is not installed.")
        return
    if not torch.cuda.is_available():
        print("No GPU comparison: PyTorch finds no GPU.")
        return

    command = [args.opcert, "bench", "--json", f"--repeat={REPEAT}", f"--icd={args.icd}"]
    command.append("--device=0")
    cudnn = torch.backends.cudnn.version()
    print(f"{torch.cuda.get_device_name(0)}; PyTorch {torch.__version__}, cuDNN {cudnn}, TF32 off")
    compare_convolutions(torch, command)
    timings = {name: time_opcert(command, case) for name, case in MEMORY_BOUND.items()}
    compare_with_copy(timings)
    compare_resampling(torch, timings)


if __name__ == "__main__":
    main()
