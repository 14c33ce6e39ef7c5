"""opcert.check, and its report."""

from __future__ import annotations

import sys
import textwrap
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from ._arrays import gpu_is_lost
from ._case import Case
from ._errors import Mismatch
from ._search import Example, Function, Options, Search, by_name, fault_of, kind_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

_SHOWN = 3  # kinds of failure that a report shrinks and prints


class Failure:
    """A case that failed. `reason` says where, what was expected and what came."""

    __module__ = "opcert"

    def __init__(
        self, search: Search, function: Function, name: str, case: Case, fault: Mismatch
    ) -> None:
        self._search, self._function, self._name, self._fault = search, function, name, fault
        self.case: Case = case._fresh()
        self.cause: str = fault.cause
        self.reason: str = str(fault)

    @cached_property
    def _least(self) -> tuple[Case, Mismatch]:
        return self._search.shrink(self._function, self.case, self._fault)

    @property
    def reduced(self) -> Case:
        """The smallest accepted case that still fails. The first use may run the function."""
        return self._least[0]

    def __repr__(self) -> str:
        return f"<Failure {self.cause}: {self.case}>"

    def __str__(self) -> str:
        return self._text(*self._least)

    def _text(self, least: Case, fault: Mismatch) -> str:
        lines = [self.case, self.reason]
        if least != self.case:
            lines = [self.case, self.reason.splitlines()[0], f"Reduced to: {least}", str(fault)]
        setting = self._search.setting
        options = "" if setting.profile == "portable" else f', profile="{setting.profile}"'
        options += "" if setting.like is None else ", like=..."
        options += "".join(
            f", {k}={v!r}" for k, v in setting.launcher.names.items() if v is not None
        )
        name = self._name if self._name.isidentifier() else "function"
        lines.append(f'Repeat: opcert.check({name}, ["{least._spelled}"]{options})')
        return f"FAIL {self.case.id}\n" + textwrap.indent("\n".join(lines), "  ")


@dataclass(repr=False)
class Report:
    """What check() found. It is true if `ok` is, and it prints as check() printed it."""

    __module__ = "opcert"
    passed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    weak: list[str] = field(default_factory=list)  # passed, but that proves little
    unrun: list[str] = field(default_factory=list)  # left after failures
    _notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """No case failed, and at least one passed."""
        return bool(self.passed) and not self.failures

    def __bool__(self) -> bool:
        return self.ok

    def _shown(self) -> list[Failure]:
        first: dict[str, Failure] = {}
        for failure in self.failures:
            first.setdefault(kind_of(failure.cause), failure)
        return list(first.values())[:_SHOWN]

    def __repr__(self) -> str:
        counts = [f"{len(self.passed):,} passed"]
        counts[0] += f" ({len(self.weak):,} of them weak)" if self.weak else ""
        if self.failures:
            causes = Counter(failure.cause for failure in self.failures).most_common()
            each = ", ".join(f"{count:,} {cause}" for cause, count in causes)
            counts.insert(0, f"{len(self.failures):,} failed ({each})")
        for name, lines in ("skipped", self.skipped), ("not run", self.unrun):
            counts += [f"{len(lines):,} {name}"] if lines else []
        verdict = "PASSED" if self.ok else "FAILED" if self.failures else "NOTHING WAS CHECKED"
        parts = [*map(str, self._shown()), *self._notes, f"{verdict}: {', '.join(counts)}."]
        return "\n\n".join(parts)


class _Progress:
    """A line on standard error: rewritten on a terminal, and ever rarer in a log."""

    def __init__(self, total: int, quiet: bool) -> None:
        self.total, self.start, self.shown = total, time.monotonic(), False
        self.terminal = not quiet and sys.stderr.isatty()
        self.due = float("inf") if quiet else 1 if self.terminal else 3

    def update(self, done: int, failed: int) -> None:
        elapsed = time.monotonic() - self.start
        if elapsed < self.due:
            return
        line = f"{100 * done // self.total:3}%  {done:,} of {self.total:,} cases, {failed:,} failed"
        line += f", {int(elapsed) // 60}:{int(elapsed) % 60:02}"
        print(
            f"\r{line}\033[K" if self.terminal else f"{line}\n", end="", file=sys.stderr, flush=True
        )
        self.due, self.shown = elapsed + (0.1 if self.terminal else max(10, elapsed / 10)), True

    def clear(self) -> None:
        if self.terminal and self.shown:
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def _run(search: Search, function: Function, progress: _Progress) -> Report:
    report = Report(skipped=[case.line for case in search.given if case in search.refused])
    call, name, failing = by_name(function), getattr(function, "__name__", "function"), 0.0
    for done, listed in enumerate(search.cases, 1):
        case, start = listed._fresh(), time.monotonic()
        try:
            fault = fault_of(call, case)
        except NotImplementedError:
            report.skipped.append(case.line)
        else:
            if fault is None:
                report.passed.append(case.line)
                report.weak += [case.line] if case.weak else []
            else:
                report.failures.append(Failure(search, call, name, case, fault))
                failing += time.monotonic() - start
                if gpu_is_lost():
                    report._notes.append(
                        "The GPU is lost to this process; opcert.serve survives that."
                    )
                elif failing > search.patience and done < len(search.cases):
                    report._notes.append(
                        f"Failures took over patience={search.patience:g} seconds."
                    )
                if report._notes:
                    report.unrun = [left.line for left in search.cases[done:]]
                    break
        progress.update(done, len(report.failures))
    if report.ok and len(report.weak) == len(report.passed) and not (search.domain or search.twins):
        report._notes.append("Passing these cases proves little: twins=True adds sharper ones.")
    return report


def check(
    function: Function, example: Example, *, quiet: bool = False, **options: Unpack[Options]
) -> Report:
    """Runs `function(case, **inputs)` on cases like the example, judges it, and shrinks failures.

    The function returns an array, or `case.output()` filled, or a Launch. It raises
    NotImplementedError to skip a case. In place of the example, a list of lines runs as it is.

    accepts   Says whether the kernel takes a case. No other case is ever run.
    cases     How many to draw: 200. Their twins come on top.
    seed      Picks them: 0.
    vary      Keys to draw beside sizes, fill and seed, such as ["stride", "pad"].
    twins     True gives the lines of a list their twins too.
    profile   "portable", "strict" or "relaxed".
    like      An array of PyTorch, CuPy or PyOpenCL. Inputs and the output then live where it does.
    icd, device, timeout    For a Launch, as on the command line.
    patience  The seconds that failing cases may take in all, and that shrinking one may: 30.
    quiet     True prints neither progress nor the report.
    """
    search = Search(example, **options)
    progress = _Progress(len(search.cases), quiet)
    try:
        report = _run(search, function, progress)
        progress.clear()
        text = repr(report)  # shrinks, while the function's surroundings are still as they were
    finally:
        search.setting.launcher.close()
    if not quiet:
        print(text, flush=True)
    return report
