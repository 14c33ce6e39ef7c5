"""A case, as a user's function sees it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ._arrays import Array, place_of
from ._errors import Error, Mismatch
from ._launch import Launch, Launcher
from ._library import DST, PROFILES, Handle, borrow, lib, parse
from ._tensor import Memory, Tensor


@dataclass(frozen=True)
class Setting:
    """What the cases of one check share."""

    profile: str = "portable"
    like: Any = None
    launcher: Launcher = field(default_factory=Launcher)

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise Error(f"profile={self.profile!r} is not one of {', '.join(PROFILES)}")
        place_of(self.like)


def names_nan(line: str) -> bool:
    return "nan=" in line.lower()


class Case(str):
    """A case: its canonical line as a string, with its tensors and its right answers."""

    __module__ = "opcert"
    _setting: Setting
    _nan_given: bool
    _passed: bool | None = None  # the last check of the output as it stands

    def __new__(cls, line: str, profile: str = "portable") -> Case:
        return cls._read(line, Setting(profile), names_nan(str(line)))

    @classmethod
    def _read(cls, line: str, setting: Setting, nan_given: bool) -> Case:
        handle = parse(line)
        return cls._known(lib.opc_case_line(handle).decode(), setting, nan_given)

    @classmethod
    def _known(cls, canonical: str, setting: Setting, nan_given: bool) -> Case:
        case = str.__new__(cls, canonical)
        case._setting, case._nan_given = setting, nan_given
        return case

    def _fresh(self) -> Case:
        """The same case without tensors, which are large and which a kernel may have changed."""
        return self._known(self.line, self._setting, self._nan_given)

    def __reduce__(self) -> tuple[Any, ...]:
        return Case, (self._spelled, self._setting.profile)

    @property
    def line(self) -> str:
        return str(self)

    @property
    def _spelled(self) -> str:
        """The line as a user must give it: the canonical form drops a nan=ignore."""
        return f"{self} nan=ignore" if self._nan_given and not names_nan(self) else self.line

    @cached_property
    def _handle(self) -> Handle:
        return parse(self)

    @property
    def id(self) -> str:
        return str(lib.opc_case_id(self._handle).decode())

    @cached_property
    def params(self) -> dict[str, Any]:
        """Every key's value, as in a golden manifest: {"op": "matmul", "src": [4, 64], ...}."""
        return dict(json.loads(lib.opc_case_params(self._handle)))

    @cached_property
    def _memory(self) -> Memory:
        # Libraries differ on the maximum of a NaN and a number, and neither reading is a defect.
        told = self._nan_given or names_nan(self)
        return Memory(self.line if told else f"{self} nan=either", self._setting.profile)

    @cached_property
    def tensors(self) -> dict[str, Tensor]:
        """The inputs in order, and then "dst"."""
        numbers = [*range(lib.opc_case_inputs(self._handle)), DST]
        return {t.name: t for t in (Tensor(self._handle, n, self._memory) for n in numbers)}

    @cached_property
    def inputs(self) -> dict[str, Any]:
        """Dense arrays by name. They are NumPy's, unless the check was given `like`."""
        like = self._setting.like
        return {name: t._dense(like) for name, t in self.tensors.items() if name != "dst"}

    def _answer(self, function: Any) -> Array:
        dst, memory = self.tensors["dst"], self._memory
        held = borrow(memory.buffers, function(memory.result), dst._dense_bytes)
        return held.view(dst.dtype).reshape(dst.shape).copy()

    @property
    def expected(self) -> Array:
        return self._answer(lib.opc_result_expected)

    @property
    def interval(self) -> tuple[Array, Array]:
        """The least and the greatest right value of each element."""
        return self._answer(lib.opc_result_lo), self._answer(lib.opc_result_hi)

    @property
    def weak(self) -> bool:
        """Whether passing proves little: outputs mostly zero, saturated, open or wide."""
        return bool(lib.opc_result_weakness(self._memory.result))

    def output(self, like: Any = None) -> Any:
        """The output for a kernel to fill: poison between guards, where `like` lives.

        After a check, the next call poisons it again.
        """
        dst = self.tensors["dst"]
        if self._passed is not None:
            dst._poison()
            self._passed = None
        return dst.view(self._setting.like if like is None else like)

    def check(self, output: Any = None) -> bool:
        """Judges an array or a Launch, or what was left in `output()`; and the guards and inputs.

        Returns True or raises Mismatch, so it works with and without `assert`.
        """
        __tracebackhide__ = True
        self._passed = False
        dst = self.tensors["dst"]
        for tensor in self.tensors.values():
            tensor._fetch()
        if isinstance(output, Launch):
            output = self._setting.launcher.run(output, self)
            if not self._memory.is_sent_back:
                # The worker's verdict stands, since it knows what the device and the build options
                # allow. What is left to judge here is what the function did to the host's memory.
                output = self.expected
        if output is not None:
            dst._store(output)
        elif not dst._handed_out:
            raise Mismatch("no output: return an array, or fill case.output()")
        self._memory.judge()
        self._passed = True
        return True
