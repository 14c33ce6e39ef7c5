"""opcert.serve: a script as a device. docs/programs.md has the protocol."""

from __future__ import annotations

import os
import sys
from functools import cache
from typing import IO, TYPE_CHECKING

import numpy as np

from ._arrays import Array, gpu_is_lost
from ._case import Case
from ._errors import Error
from ._library import DST
from ._search import Domain, Example, Function, Options, Search, by_name, fault_of
from ._tensor import Memory

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Block(Memory):
    """The memory that opcert has sent. It gets it back, and judges it."""

    guard = 1024
    is_sent_back = True

    def __init__(self, line: str, profile: str, block: Array, starts: list[int]) -> None:
        super().__init__(line, profile)
        self.block, self.starts = block, starts

    def region(self, number: int, size: int) -> Array:
        start = self.starts[number - DST]
        return self.block[start - self.guard : start + size + self.guard]

    def judge(self) -> None:
        pass


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """From here on, whatever Python or a library prints goes to standard error."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return requests, replies


def _read_request(requests: IO[bytes], search: Search) -> tuple[Case, Array] | None:
    line, starts = "", []
    for text in requests:
        word, _, rest = text.decode().strip().partition(" ")
        if word == "case":
            line = rest
        elif word == "tensor":
            starts.append(int(rest.split()[3]))
        elif word == "run":
            spare = np.empty(int(rest) + 256, np.uint8)
            block = spare[-spare.ctypes.data % 256 :][: int(rest)]
            if requests.readinto(block) < block.size:  # type: ignore[attr-defined]
                break
            case = Case._known(line, search.setting, True)
            case._memory = _Block(line, search.setting.profile, block, starts)
            return case, block
    return None


def _one_line(word: str, reason: object) -> bytes:
    text = " | ".join(part.strip() for part in str(reason).replace("\0", " ").splitlines())
    return f"{word} {text[:2000]}\n".encode(errors="replace")


def serve(
    function: Function,
    example: Example | None = None,
    *,
    name: str | None = None,
    **options: Unpack[Options],
) -> None:
    """Makes this script a device for `opcert run --program`. It takes check()'s options.

    The device offers the cases that check() would run, and skips any that is unlike the example or
    that `accepts` refuses. Without an example it offers none, and takes any that is accepted.
    `name` is the device's, and by default the function's.
    """
    if os.isatty(0):
        raise SystemExit(f"Run this with: opcert run --program '{sys.executable} {sys.argv[0]}'")
    requests, replies = _take_standard_streams()
    search, call = Search(() if example is None else example, **options), by_name(function)
    # The command judges by a case's line alone, so a listed one takes the nan=either of its domain.
    offered = [] if example is None else search.cases
    if not search.domain:
        offered = [Domain(case, "", None).draw(0, 0)[0] for case in offered]
    known = set(offered)
    domains = cache(lambda: [search.domain_of(case) for case in search.given])

    def answer(case: Case) -> bytes | None:
        if example is None and search.accepts and not search.accepts(case._fresh()):
            return _one_line("skip", "the constraints do not accept it")
        refusals = []
        for domain in [] if case in known else domains():
            try:
                domain.holds(case)
                break
            except Error as refusal:
                refusals.append(refusal)
        if refusals and len(refusals) == len(domains()):
            return _one_line("skip", refusals[0])
        try:
            fault = fault_of(call, case)
        except NotImplementedError as reason:
            return _one_line("skip", str(reason) or "the function does not implement it")
        if fault is None:
            return None
        return _one_line("error" if gpu_is_lost() else "fail", fault)

    name = name or getattr(function, "__name__", "function")
    replies.write(b"\nopcert 1\n" + _one_line("name", name))
    replies.write(_one_line("profile", search.setting.profile))
    replies.write("".join(f"case {case}\n" for case in offered).encode() + b"ready\n")
    replies.flush()
    while request := _read_request(requests, search):
        case, block = request
        refusal = answer(case)
        replies.writelines([refusal] if refusal else [b"done %d\n" % block.size, block.data])
        replies.flush()
