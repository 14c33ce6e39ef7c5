"""Arrays on a CUDA device. Without CuPy and PyTorch, or such a device, these are skipped."""

import subprocess
import sys

import opcert
import pytest

cupy, torch = pytest.importorskip("cupy"), pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


def empty(library):
    return cupy.empty(1) if library == "cupy" else torch.empty(0, device="cuda")


@pytest.mark.parametrize("library", ["cupy", "torch"])
@pytest.mark.parametrize("keys", ["type=bf16", "type=s8 layout=nhwc dst_halo=1"])
def test_inputs_and_outputs_live_on_the_gpu(library, keys):
    def fills(case, src):
        case.output()[...] = src

    def spoils(case, src):
        fills(case, src)
        src[...] = 0

    line, like = f"convert src=2x3x4 {keys}", empty(library)
    assert opcert.check(fills, line, like=like, cases=10).ok
    assert opcert.check(lambda case, src: src, line, like=like, cases=10).ok
    assert opcert.check(spoils, [line], like=like).failures[0].cause == "input changed"


def test_a_write_past_a_torch_output_on_another_stream():
    def overruns(case, src):
        dst = case.output(like=empty("torch"))
        dst.copy_(torch.from_numpy(src))
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(10**7)
            dst.as_strided((1,), (1,), dst.storage_offset() + src.size).zero_()
        return dst

    failure = opcert.check(overruns, ["convert src=8"]).failures[0]
    assert failure.cause == "out of bounds" and failure.reduced == "convert src=1"


def test_dlpack_alone():
    class OnlyDLPack:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    assert opcert.check(lambda case, src: OnlyDLPack(cupy.asarray(src)), ["convert src=8"]).ok


def test_a_lost_gpu_ends_the_check():
    script = """
import cupy, opcert
wild = cupy.RawKernel('extern "C" __global__ void wild() { *(volatile int *)8 = 0; }', "wild")
def mine(case, src):
    if src.size == 9:
        wild((1,), (1,), ())
    return src
report = opcert.check(mine, [f"convert src={n}" for n in (8, 9, 10)], like=cupy.empty(1))
assert report.failures[0].reduced == "convert src=9" and report.unrun == ["convert src=10"]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
