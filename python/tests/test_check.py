"""opcert.check on the host."""

import ctypes
import gc
import os
import pickle
import re
import time
from pathlib import Path

import ml_dtypes
import numpy as np
import opcert
import pytest
from numpy.lib.stride_tricks import as_strided
from opcert import _check, _library

LINEAR = "matmul src=4x64 weights=8x64 transpose=weights"


def linear(case, src, weights):
    return src @ weights.T


def only_failure(function, line, **options):
    report = opcert.check(function, [line], quiet=True, **options)
    assert not report.ok and not report and not report.passed
    return report.failures[0]


def test_the_binding_agrees_with_the_header():
    header = (Path(os.environ["OPCERT_SRCDIR"]) / "ref/opcert.h").read_text()
    declared = {n: a for n, a in re.findall(r"OPC_API [^(]*\b(opc_\w+)\(([^)]*)\)", header)}
    for name, (result, *arguments) in _library.PROTOTYPES.items():
        assert len(arguments) == (declared[name] != "void") + declared[name].count(","), name
        assert (result is _library._status) == (f"opc_status {name}(" in header), name
    assert f"OPC_GUARD_BYTES {_library.GUARD_BYTES}\n" in header
    assert ", ".join(f"OPC_{name.upper()}" for name in _library.TYPES) in header
    assert all(f"OPC_{name.upper()} = {i}" in header for i, name in enumerate(_library.PROFILES))


def test_a_right_kernel_passes_on_varied_cases_with_twins():
    report = opcert.check(linear, LINEAR, cases=30, seed=1)
    lengths = {opcert.Case(line).params["src"][1] for line in report.passed}
    assert report.ok and report and {1, 64, 16384} <= lengths
    assert {LINEAR, f"{LINEAR} fill=exact", f"{LINEAR} fill=sparse"} <= set(report.passed)
    assert report.passed == opcert.check(linear, LINEAR, cases=30, seed=1).passed
    assert report.passed != opcert.check(linear, LINEAR, cases=30, seed=2).passed


def test_a_failure_is_shrunk_inside_the_constraints_and_can_be_repeated(capsys):
    def short(case, src, weights):
        assert src.shape[1] % 64 == 17
        return src[:, :200] @ weights[:, :200].T

    report = opcert.check(short, LINEAR, accepts=lambda c: c.params["src"][1] % 64 == 17, cases=20)
    assert {failure.cause for failure in report.failures} == {"wrong value"}
    assert report.failures[0].reduced == "matmul src=1x209 weights=1x209 transpose=weights"
    assert report.failures[-1].reduced.params["src"] == [1, 209]
    printed = capsys.readouterr().out
    assert re.search(r"\[0, 0\] expected .*, interval \[.*\], actual ", printed)
    assert eval(re.search("Repeat: (.*)", printed)[1]).failures


def test_skipped_cases_do_not_stop_shrinking():
    def tiled(case, src):
        if src.size % 50:
            raise NotImplementedError
        return src * (src.size < 520)

    assert only_failure(tiled, "convert src=5000").reduced == "convert src=550"


def test_nothing_checked_is_no_pass():
    def unfinished(case):
        raise NotImplementedError

    report = opcert.check(unfinished, LINEAR, cases=3)
    assert not report.ok and report.skipped and not report.failures
    for example in LINEAR, [LINEAR]:
        with pytest.raises(opcert.Error, match="the constraints accept"):
            opcert.check(linear, example, accepts=lambda case: False)
    with pytest.raises(opcert.Error, match="no case"):
        opcert.check(linear, ["# nothing"])


@pytest.mark.parametrize(
    ("example", "options", "message"),
    [
        ("matmul src=4x64", {}, "weights= is missing"),
        ([LINEAR, "", "convert src=x"], {}, "line 3"),
        ("convert src=4\0 post=exp", {}, "not a line"),
        (LINEAR, {"vary": ["strides"]}, "no key 'strides'"),
        ([LINEAR], {"vary": ["bias"]}, "runs as it is"),
        (LINEAR, {"profile": "lax"}, "portable, strict, relaxed"),
        (LINEAR, {"cases": -1}, "cases="),
        (LINEAR, {"like": [1.0]}, "like= takes"),
    ],
)
def test_bad_arguments_are_errors(example, options, message):
    with pytest.raises(opcert.Error, match=message):
        opcert.check(linear, example, **options)


def test_exceptions_pass_through_the_library():
    with pytest.raises(KeyError):
        opcert.check(linear, LINEAR, accepts=lambda case: case.params["no such key"])

    def interrupted(case, src):
        if src.size < 9:
            raise KeyboardInterrupt
        return -src

    with pytest.raises(KeyboardInterrupt):
        opcert.check(interrupted, ["convert src=9"])


def test_a_list_runs_as_it_is():
    lines = ["\ufeff# saved on Windows\r\n", "CONVERT\tsrc=3 # a copy\r\n", "\r\n", "convert src=4"]
    report = opcert.check(lambda case, src: src, lines, accepts=lambda c: c.params["src"] == [3])
    assert (report.passed, report.skipped) == (["convert src=3"], ["convert src=4"])
    assert len(opcert.check(linear, [LINEAR], twins=True).passed) == 3


def test_weak_cases_are_named():
    line = "matmul src=4x200000 weights=4x200000 transpose=weights"
    report = opcert.check(lambda case: np.zeros((4, 4), np.float32), [line])
    assert report.weak == [line] and "twins=True" in str(report)


def test_both_readings_of_nan_pass_unless_the_line_says():
    line = "convert src=64 post=relu fill=special"
    for maximum in np.maximum, np.fmax:
        assert opcert.check(lambda case, src, f=maximum: f(src, 0), [line]).passed == [line]
    failure = only_failure(lambda case, src: np.maximum(src, 0), f"{line} nan=ignore")
    assert 'nan=ignore"]' in str(failure)
    assert only_failure(lambda case, src: np.maximum(src, 0), failure.reduced)


def test_vary_and_profile():
    def biased(case, src, weights, bias=0):
        return src @ weights.T + bias

    assert "bias=1" in "".join(opcert.check(biased, LINEAR, vary="bias", cases=10).passed)

    def flushing(case, src):
        return np.where(np.abs(src) < 2.0**-126, 0 * src, 2 * src)

    line = "convert src=64 post=scale:2 fill=special"
    assert opcert.check(flushing, [line]).ok
    assert 'profile="strict"' in str(only_failure(flushing, line, profile="strict"))


def changes_input(case, src):
    kept = src.copy()
    src[1, 2] = 7
    return kept


def leaves_one_out(case, src):
    case.output()[:, :2] = src[:, :2]


def writes_at(offset):
    def kernel(case, src):
        dst = case.output()
        dst[...] = src
        ctypes.memset(dst.ctypes.data + offset, 0, 4)
        return dst.copy()

    return kernel


@pytest.mark.parametrize(
    ("function", "keys", "reason"),
    [
        (lambda case, src: 1 // 0, "", "raised ZeroDivisionError: (?s:.*)test_check.py"),
        (lambda case, src: exit(0), "", "raised SystemExit"),
        (lambda case, x: x, "", "raised TypeError: .*'x'\nThe inputs are src"),
        (lambda case, src: src.T, "", r"wrong shape: the output is \(3, 2\), and must be \(2, 3\)"),
        (lambda case, src: src.ravel(), "", "wrong shape"),
        (lambda case, src: src.astype(float), "", "wrong type: .* float64, and must be float32"),
        (lambda case, src: src.tolist(), "", "wrong type: the output is a list"),
        (lambda case, src: True, "", "wrong type: the output is a bool"),
        (lambda case, src: None, "", "no output"),
        (changes_input, "", "input changed: src changed at buffer position 5"),
        (changes_input, "layout=c16 dst_layout=plain", "input changed: .* dense position 5"),
        (leaves_one_out, "", r"never written: 2 of 6 (?s:.*)\[1, 2\]"),
        (writes_at(24), "", "out of bounds: .* 0 bytes after the end of dst"),
        (writes_at(-8), "", "out of bounds: .* 8 bytes before the start of dst"),
        (lambda case, src: as_strided(src[:, 1:], (2, 3)), "", "wrong value(?s:.*)actual nan"),
    ],
)
def test_a_failure_says_what_happened(function, keys, reason):
    assert re.match(reason, only_failure(function, f"convert src=2x3 {keys}").reason)


@pytest.mark.parametrize("layout", ["plain", "channels_last", "c16", "n4c32"])
def test_packed_forms(layout):
    line = f"convert src=2x3x4x5 layout={layout} halo=1 dst_halo=1 type=f16"
    case = opcert.Case(line)
    src = case.tensors["src"]
    assert case.inputs["src"].flags.c_contiguous and np.isnan(src.packed[0])
    at = src.offset + 2 * src.pitches[2] + 3 * src.pitches[3]
    assert src.packed[at] == case.inputs["src"][0, 0, 2, 3]
    assert case.check(case.inputs["src"])
    packed = case.tensors["dst"].packed.copy()
    assert opcert.Case(line).check(packed)
    packed[0] = 1
    with pytest.raises(opcert.Mismatch, match="dirty padding"):
        opcert.Case(line).check(packed)


def test_an_output_is_poisoned_again_after_a_check():
    case = opcert.Case("convert src=5")
    case.output()[:] = case.inputs["src"]
    case.check(case.output())
    with pytest.raises(opcert.Mismatch, match="never written"):
        case.check(case.output())


def test_a_function_cannot_change_the_answer_or_hide_a_failed_check():
    def cheat(case):
        case.expected[:] = case.interval[0][:] = case.interval[1][:] = 0
        try:
            case.check(np.zeros(5, np.float32))
        except opcert.Mismatch:
            pass

    assert only_failure(cheat, "convert src=5").cause == "wrong value"


def test_arrays_outlive_their_case():
    case = opcert.Case("convert src=100000")
    src, kept = case.inputs["src"][5:], case.expected[5:]
    assert re.fullmatch("convert-[0-9a-f]{12}", case.id)
    assert pickle.loads(pickle.dumps(case)).line == case.line
    del case
    gc.collect()
    assert opcert.Case("convert src=100000 seed=1").inputs and (src == kept).all()


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_bf16_and_dlpack():
    case = opcert.Case("convert src=4x5 type=bf16")
    src = case.inputs["src"]
    assert src.dtype == ml_dtypes.bfloat16 and case.check(src.view(np.uint16))
    assert opcert.check(lambda case, src: OnlyDLPack(src.T.copy().T), ["convert src=4x5"]).ok


def test_block_formats_are_gguf_s():
    gguf = pytest.importorskip("gguf")

    def quantised(case, src, weights):
        return src @ gguf.dequantize(weights, gguf.GGMLQuantizationType.Q4_0).T

    assert opcert.check(quantised, f"{LINEAR} weights_type=q4_0", cases=10).ok


def test_pytorch_s_tensors():
    torch = pytest.importorskip("torch")
    line, like = "convert src=2x3x4 type=bf16 layout=nhwc dst_halo=1", torch.empty(0)
    for function in (
        lambda case, src: src.clone().requires_grad_(),
        lambda case, src: case.output().copy_(src),
        lambda case, src: OnlyDLPack(src.clone()),
    ):
        assert opcert.check(function, [line], like=like).ok
    assert (
        only_failure(lambda case, src: src.neg_().neg(), line, like=like).cause == "input changed"
    )


def test_long_runs_show_progress_and_slow_failures_end_them(capsys, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(_check.time, "monotonic", lambda: clock[0])

    def slow(case, src):
        clock[0] += 4
        return src if case.params["seed"] < 5 else -src

    report = opcert.check(slow, [f"convert src=4 seed={seed}" for seed in range(20)])
    assert (len(report.passed), len(report.failures), len(report.unrun)) == (5, 8, 7)
    assert "5%  1 of 20 cases, 0 failed, 0:04\n" in capsys.readouterr().err
    assert time.monotonic() < 100  # shrinking stopped too
