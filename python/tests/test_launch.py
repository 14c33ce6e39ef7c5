"""opcert.Launch, and arrays that live on an OpenCL device."""

import numpy as np
import opcert
import pytest

SOURCE = """
kernel void twice(global float *src, global const float *table, global float *dst, local float *own,
                  long n, float factor, int fault)
{
    int i = get_global_id(0);
    own[get_local_id(0)] = table[1] * factor;
    if (i < n + (fault == 1))
        dst[i] = own[get_local_id(0)] * src[i];
    if (fault == 2 && !i)
        src[0] = 0;
    if (fault == 3)
        *(volatile global float *)(size_t)fault = 0;
    while (fault == 4 && *(volatile global float *)src == src[0])
        ;
}"""
LINE = "convert src=5 post=scale:2"


def twice(fault=0, **changes):
    def function(case, src):
        table = np.array([0, 4], np.float32)
        args = [src, table, case.output(), opcert.Local(32), np.int64(src.size), 0.5, fault]
        launch = dict(source=SOURCE, kernel="twice", args=args, global_size=src.size // 8 * 8 + 8)
        return opcert.Launch(**{**launch, "local_size": 8, **changes})

    return function


def test_a_right_kernel_passes_with_every_kind_of_argument():
    assert opcert.check(twice(), LINE, cases=10).ok


def test_a_stray_write_is_shrunk():
    failure = opcert.check(twice(1), [LINE]).failures[0]
    assert "0 bytes after the end of dst" in failure.reason
    assert failure.reduced == "convert src=1 post=scale:2"


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (twice(2), "input changed"),
        (twice(3), "SIGSEGV"),
        (twice(source="kernel void twice() { typo; }"), "typo"),
        (twice(kernel="thrice"), "CL_INVALID_KERNEL_NAME"),
        (twice(args=["src", "dts", "dst"]), "no tensor 'dts'"),
        (twice(args=[np.empty(5, np.float32)]), "no argument is case.output()"),
        (twice(args=[[1], "dst"]), "[1] is no argument"),
        (twice(global_size=0), "must be positive"),
        (twice(global_size=(8, 8)), "local_size as many"),
    ],
)
def test_a_failure_says_what_happened(function, reason):
    report = opcert.check(function, [LINE], patience=0)
    assert reason in report.failures[0].reason


def test_a_hang_costs_one_case():
    def hangs_once(case, src):
        return twice(4 * (case.params["seed"] == 1))(case, src)

    assert opcert.check(twice(), [LINE]).ok  # the build is then in the driver's cache
    report = opcert.check(hangs_once, [f"{LINE} seed=1", LINE], timeout=3, patience=4, quiet=True)
    assert [failure.cause for failure in report.failures] == ["hang"] and report.passed == [LINE]


def test_a_missing_driver_is_an_error_and_no_failure(tmp_path):
    with pytest.raises(opcert.Error, match="absent.icd"):
        opcert.check(twice(), LINE, icd=tmp_path / "absent.icd")


def test_guards_on_a_device():
    pyopencl = pytest.importorskip("pyopencl")
    arrays = pytest.importorskip("pyopencl.array")
    queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    like = arrays.empty(queue, 1, np.float32)

    def copy(case, src, extra=0):
        dst = case.output()
        pyopencl.enqueue_copy(queue, dst.data, src.data)
        whole = dst.data.get_info(pyopencl.mem_info.ASSOCIATED_MEMOBJECT)
        pyopencl.enqueue_copy(queue, whole, np.zeros(1 + extra, "f"), dst_offset=4096 + 16)
        return dst

    with pytest.raises(opcert.Mismatch, match="wrong value: 1 of 5"):
        case = opcert.Case("convert src=5")
        case.output(like).set(np.append(case.inputs["src"][:4], np.float32(0)))
        case.check()
    report = opcert.check(
        lambda case, src: copy(case, src, 1), ["convert src=5"], like=like, patience=0
    )
    assert "0 bytes after the end of dst" in report.failures[0].reason
