"""Checks each kernel of kernels.py with and without its mistake, and prints a table.

Usage: catch.py [--gpu] [--quick] [WORD...]

It fails unless every right kernel passes, and every mistake is caught and shrunk. --quick draws 30
cases and not the default 200, and leaves out the comparison with torch.testing.assert_close.
"""

import importlib
import sys
from functools import partial
from typing import Any

import numpy as np
import opcert
from kernels import MISTAKES, ON_GPU, Mistake


def assert_close_catches(mistake: Mistake) -> bool:
    """The usual test: one input of the example's shape from a normal distribution."""
    torch: Any = importlib.import_module("torch")  # --quick does without it
    case, random = opcert.Case(mistake.example), np.random.default_rng(0)
    inputs = [random.standard_normal(x.shape).astype(x.dtype) for x in case.inputs.values()]
    expected = mistake.usual(torch, *map(torch.from_numpy, inputs))

    def is_close(wrong: bool) -> bool:
        output = mistake.kernel(wrong, case, *inputs)
        if isinstance(output, opcert.Launch):
            output = run_plainly(output)
        values = torch.from_numpy(getattr(output, "get", lambda: output)().astype(np.float64))
        try:
            torch.testing.assert_close(values.to(expected.dtype), expected)
        except AssertionError:
            return False
        return True

    assert is_close(False), f"assert_close refuses the right kernel of: {mistake.name}"
    return not is_close(True)


def run_plainly(launch: opcert.Launch) -> Any:
    import pyopencl
    import pyopencl.array

    queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    src, dst = (pyopencl.array.to_device(queue, array) for array in launch.args[:2])
    kernel = getattr(
        pyopencl.Program(queue.context, launch.source).build(launch.options), launch.kernel
    )
    kernel(
        queue, (launch.global_size,), (launch.local_size,), src.data, dst.data, np.int32(src.size)
    )
    return dst


def main(words: list[str]) -> int:
    quick, names = "--quick" in words, [word for word in words if not word.startswith("--")]
    options: dict[str, Any] = {"cases": 30} if quick else {}
    problems = []
    print("| Mistake | Cases that fail | Reduced to | `assert_close` |\n|---|---|---|---|")
    for mistake in MISTAKES + (ON_GPU if "--gpu" in words else []):
        if names and not any(name in mistake.name for name in names):
            continue
        right, wrong = (
            opcert.check(partial(mistake.kernel, flag), mistake.example, quiet=True, **options)
            for flag in (False, True)
        )
        if not right.ok:
            problems.append(f"{mistake.name}: the right kernel fails\n{right}")
        if not wrong.failures:
            problems.append(f"{mistake.name}: not caught")
            continue
        reduced, failed = wrong.failures[0].reduced, len(wrong.failures)
        if next(iter(reduced.inputs.values())).size > mistake.elements:
            problems.append(f"{mistake.name}: {reduced} is not small")
        usual = "" if quick else "catches it" if assert_close_catches(mistake) else "misses it"
        share = f"{failed} of {failed + len(wrong.passed)}"
        print(f"| {mistake.name} | {share} | `{reduced}` | {usual} |", flush=True)
    print("\n".join(problems), end="", file=sys.stderr)
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
