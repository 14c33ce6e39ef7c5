"""The cases of a check: drawn or listed, run one at a time, and shrunk."""

from __future__ import annotations

import inspect
import operator
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypedDict, Union

import numpy as np

from ._arrays import gpu_is_lost
from ._case import Case, Setting, names_nan
from ._errors import Error, Mismatch
from ._launch import Launcher, Names
from ._library import CaseTest, Handle, c_text, lib

Function = Callable[..., Any]
Example = Union[str, Iterable[str]]
Test = Callable[[Case], object]

# One defect shows now as one of these and now as another, so shrinking may move among them.
_OF_VALUES = ("wrong value", "never written", "error too large")


class Options(TypedDict, total=False):
    """The keyword arguments of check(), cases() and serve(). Search has their defaults."""

    accepts: Test | None
    cases: int
    seed: int
    vary: str | Sequence[str]
    twins: bool
    profile: str
    like: Any
    icd: Names
    device: Names
    timeout: float
    patience: float


class Domain:
    """The cases that are like an example, and that `accepts` says yes to."""

    def __init__(self, example: Case, vary: str, accepts: Test | None) -> None:
        self.example, self.vary, self.accepts = example, vary, accepts
        self.raised: list[BaseException] = []
        self.callback = self._callback(accepts) if accepts else CaseTest()
        arguments = c_text(example._spelled), c_text(vary), self.callback, None
        self.handle = Handle(lib.opc_domain_new, lib.opc_domain_free, *arguments)

    def _case(self, pointer: Any) -> Case:
        line = lib.opc_case_line(pointer).decode()
        nan_given = self.example._nan_given or "nan" in self.vary.lower()
        return Case._known(line, self.example._setting, nan_given)

    def _callback(self, test: Test) -> Any:
        def call(_: object, pointer: int) -> int:
            try:
                return bool(test(self._case(pointer)))
            except BaseException as error:
                self.raised.append(error)
                return -1

        return CaseTest(call)

    @contextmanager
    def _raising(self) -> Iterator[None]:
        """An exception cannot pass through C, so it ends the library's work and is raised here."""
        try:
            yield
        finally:
            if self.raised:
                raise self.raised.pop()

    def holds(self, case: Case) -> None:
        with self._raising():
            lib.opc_domain_holds(self.handle, case._handle)

    def draw(self, count: int, seed: int) -> list[Case]:
        drawn: list[Case] = []
        with self._raising():
            lib.opc_domain_draw(self.handle, count, seed, self._callback(drawn.append), None)
        return drawn

    def shrink(self, case: Case, fails: Test) -> Case:
        with self._raising():
            arguments = self.handle, case._handle, self._callback(fails), None
            least = Handle(lib.opc_domain_shrink, lib.opc_case_free, *arguments)
        return self._case(least)


def _listed(lines: Iterable[str], setting: Setting) -> Iterator[Case]:
    for number, line in enumerate(lines, 1):
        c_text(line)
        text = line.lstrip("\ufeff").partition("#")[0].strip()
        nan_given = line._nan_given if isinstance(line, Case) else names_nan(text)
        try:
            if text:
                yield Case._read(text, setting, nan_given)
        except Error as error:
            raise Error(f"line {number}, {text!r:.200}: {error}") from None


class Search:
    def __init__(
        self,
        example: Example,
        *,
        accepts: Test | None = None,
        cases: int = 200,
        seed: int = 0,
        vary: str | Sequence[str] = (),
        twins: bool = False,
        profile: str = "portable",
        like: Any = None,
        icd: Names = None,
        device: Names = None,
        timeout: float = 60,
        patience: float = 30,
    ) -> None:
        self.count, self.seed = operator.index(cases), operator.index(seed)
        if not 0 <= self.count <= 10**6 or not 0 <= self.seed < 2**64:
            raise Error("cases= is from 0 to 1,000,000, and seed= from 0 to 2**64 - 1")
        self.accepts, self.twins, self.patience = accepts, twins, patience
        self.setting = Setting(str(profile).lower(), like, Launcher(icd, device, timeout))
        self.vary = vary if isinstance(vary, str) else ",".join(vary)
        self.domain: Domain | None = None
        if isinstance(example, str):
            told = example._nan_given if isinstance(example, Case) else names_nan(example)
            self.domain = Domain(Case._read(example, self.setting, told), self.vary, accepts)
        elif self.vary:
            raise Error("vary= needs one example to draw around; a list of lines runs as it is")
        self.given = [self.domain.example] if self.domain else list(_listed(example, self.setting))

    @cached_property
    def refused(self) -> set[str]:
        """The lines of a list that the constraints leave out."""
        if self.domain or not self.accepts:
            return set()
        return {case.line for case in self.given if not self.accepts(case._fresh())}

    @cached_property
    def cases(self) -> list[Case]:
        """They have no tensors yet, and stay so if each is run through _fresh()."""
        found = [case for case in self.given if case not in self.refused]
        if self.domain:
            found = list(dict.fromkeys(self.domain.draw(self.count, self.seed)))
        elif self.twins:
            families = (self.domain_of(case).draw(0, 0) for case in found)
            found = list(dict.fromkeys(case for family in families for case in family))
        if not found:
            raise Error("the constraints accept no case" if self.given else "the list has no case")
        return found

    def domain_of(self, case: Case) -> Domain:
        return self.domain or Domain(case, "", self.accepts)

    def shrink(self, function: Function, case: Case, fault: Mismatch) -> tuple[Case, Mismatch]:
        """The smallest accepted case that fails in the same way, and its fault."""
        faults: dict[str, Mismatch | None] = {}
        deadline = time.monotonic() + self.patience
        least = case, fault

        # A case that the function skips counts as not accepted, so sizes near it are tried instead.
        def runs(candidate: Case) -> bool:
            if self.accepts and not self.accepts(candidate):
                return False
            if time.monotonic() > deadline or gpu_is_lost():
                raise _Spent
            try:
                faults[candidate.line] = fault_of(function, candidate)
            except NotImplementedError:
                return False
            return True

        def fails(candidate: Case) -> bool:
            nonlocal least
            found = faults.pop(candidate.line)
            if found is None or kind_of(found.cause) != kind_of(fault.cause):
                return False
            least = candidate, found
            return True

        example = self.domain.example if self.domain else case
        try:
            Domain(example, self.vary, runs).shrink(case, fails)
        except _Spent:
            pass
        return least


class _Spent(Exception):
    """Shrinking has used up its time, or its GPU."""


def kind_of(cause: str) -> str:
    return _OF_VALUES[0] if cause in _OF_VALUES else cause


def by_name(function: Function) -> Function:
    """Calls a function with the case, and with those inputs that it has parameters for."""
    parameters = inspect.signature(function).parameters
    takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    names = set(list(parameters)[1:])

    def call(case: Case) -> Any:
        wanted = [n for n in case.tensors if n != "dst" and (takes_all or n in names)]
        return function(case, **{name: case.inputs[name] for name in wanted})

    return call


def attempt(function: Function, case: Case) -> None:
    """Runs a function of a case alone, and judges what it did unless it has had that done."""
    __tracebackhide__ = True
    with np.errstate(all="ignore"):  # some fills hold Inf and NaN on purpose
        output = function(case)
    if not (case._passed and (output is None or output is True)):
        case.check(output)


def fault_of(function: Function, case: Case) -> Mismatch | None:
    """As attempt(), with any exception as a fault. NotImplementedError passes through."""
    try:
        attempt(function, case)
    except (Error, NotImplementedError):
        raise
    except Mismatch as mismatch:
        return Mismatch(str(mismatch))  # without the traceback, which holds the tensors
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if frame.filename != __file__]
        where = "".join(traceback.format_list(theirs[:3])).rstrip()
        inputs = ", ".join(list(case.tensors)[:-1])
        return Mismatch(
            f"raised {type(error).__name__}: {error}\n" + (where or f"The inputs are {inputs}.")
        )
    return None
