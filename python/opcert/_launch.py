"""A user's own OpenCL kernel, run by `opcert launch`: see conformance/plan/user_launch.h."""

from __future__ import annotations

import json
import operator
import os
import socket
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, Union

import numpy as np

from ._arrays import Array
from ._errors import Error, Mismatch
from ._library import PROFILES, PROGRAM

if TYPE_CHECKING:
    from ._case import Case

Name = Union[str, int, "os.PathLike[str]"]
Names = Union[Name, Sequence[Name], None]


@dataclass(frozen=True)
class Local:
    """An argument of a Launch: so many bytes of local memory."""

    __module__ = "opcert"
    bytes: int


@dataclass(frozen=True, eq=False)
class Launch:
    """An OpenCL kernel for opcert to run on its drivers, between guards and in a worker.

    An argument is an input, `case.output()`, a tensor's name, another array, which is read-only, an
    int or a float of 32 bits, a NumPy scalar, the bytes of a value, or a Local.
    """

    __module__ = "opcert"
    source: str
    kernel: str
    args: Sequence[Any]
    global_size: int | Sequence[int]
    local_size: int | Sequence[int] | None = None
    options: str | Sequence[str] = ""


def _sizes(name: str, given: Any) -> list[int]:
    sizes = [] if given is None else [operator.index(size) for size in np.atleast_1d(given)]
    if sizes and min(sizes) < 1:
        raise Mismatch(f"bad launch: {name} is {given}, and its numbers must be positive")
    return sizes


def _tensor_at(array: Array, case: Case) -> str | None:
    """The tensor whose buffer the array is. A view with a halo stands for the whole buffer."""
    for name, tensor in case.tensors.items():
        flat = tensor._flat
        if not np.may_share_memory(array, flat):
            continue
        whole = flat.reshape(array.shape) if array.size == flat.size else flat
        if array.__array_interface__ in (
            whole.__array_interface__,
            tensor.view().__array_interface__,
        ):
            return name
        if name == "dst":
            raise Mismatch("bad launch: pass the whole output, and an offset as another argument")
    return None


def _argument(value: Any, case: Case, exchange: IO[bytes]) -> dict[str, Any]:
    if isinstance(value, Local):
        return {"local": _sizes("a Local", value.bytes)[0]}
    name = _tensor_at(value, case) if isinstance(value, np.ndarray) else value
    if isinstance(name, str):
        return {"tensor": name}
    if isinstance(value, np.ndarray):
        return {"array": [exchange.tell(), exchange.write(value.tobytes())]}
    if isinstance(value, (np.generic, bytes)):
        return {"value": list(value if isinstance(value, bytes) else value.tobytes())}
    if isinstance(value, float):
        return {"value": list(np.float32(value).tobytes())}
    if isinstance(value, int) and -(2**31) <= value < 2**32:
        return {"value": list(np.uint32(value % 2**32).tobytes())}
    raise Mismatch(f"bad launch: {value!r:.60} is no argument; give a NumPy array or scalar")


def _stop(process: subprocess.Popen[bytes], *files: Any) -> None:
    process.kill()  # its workers die with it
    process.wait()
    for file in files:
        file.close()


class Launcher:
    """Starts `opcert launch` when the first Launch comes, and keeps it and its built programs."""

    def __init__(self, icd: Names = None, device: Names = None, timeout: float = 60) -> None:
        self.options = [f"--timeout={timeout}"]
        self.names = {"icd": icd, "device": device}
        for option, names in self.names.items():
            several = isinstance(names, Sequence) and not isinstance(names, str)
            listed: Any = names if several else [] if names is None else [names]
            self.options += [f"--{option}={name}" for name in listed]
        self.stop: Any = None

    def close(self) -> None:
        if self.stop:
            self.stop()
        self.stop = None

    def _start(self) -> None:
        self.exchange, self.log = tempfile.TemporaryFile(buffering=0), tempfile.TemporaryFile()
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.process = subprocess.Popen(
                [str(PROGRAM), "launch", str(self.exchange.fileno()), *self.options],
                stdin=theirs.fileno(),
                stdout=self.log,
                stderr=self.log,
                pass_fds=[self.exchange.fileno()],
            )
            self.channel: Any = ours.makefile("rwb", buffering=0)
        self.stop = weakref.finalize(
            self, _stop, self.process, self.channel, self.exchange, self.log
        )

    def _ask(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            message = memoryview(json.dumps(request).encode() + b"\n")
            while message:
                message = message[self.channel.write(message) :]
            reply = b""
            while not reply.endswith(b"\n") and (more := self.channel.read(65536)):
                reply += more
        except ConnectionError:
            reply = b""
        except BaseException:
            self.close()  # or its answer would be taken for the next one
            raise
        if reply:
            return dict(json.loads(reply))
        self.process.wait()
        self.log.seek(0)
        said = self.log.read().decode(errors="replace").strip()
        self.close()
        raise Error(f"a Launch cannot be run: {said}")

    def run(self, launch: Launch, case: Case) -> Array:
        """Returns the last device's dense output, if a worker finds every device's right."""
        if not self.stop:
            self._start()
        # The exchange file has room for each input, then the output, and then the arrays.
        *inputs, dst = case.tensors.values()
        start = sum(-(-tensor._dense_bytes // 64) * 64 for tensor in inputs)
        self.exchange.truncate(self.exchange.seek(start + dst._dense_bytes))
        arguments = [_argument(value, case, self.exchange) for value in launch.args]
        if {"tensor": "dst"} not in arguments:
            raise Mismatch("bad launch: no argument is case.output()")
        options = launch.options
        described = {
            "source": launch.source,
            "kernel": launch.kernel,
            "options": options if isinstance(options, str) else " ".join(options),
            "global": _sizes("global_size", launch.global_size),
            "local": _sizes("local_size", launch.local_size),
            "profile": PROFILES.index(case._memory.profile),
            "arguments": arguments,
        }
        check = self._ask({"case": case._memory.line, "launch": described, "given": []})
        if check["status"] == "pass":
            self.exchange.seek(start)
            return np.frombuffer(self.exchange.read(dst._dense_bytes), dst.dtype).reshape(dst.shape)
        if check["status"] == "skip":
            raise NotImplementedError(check["reason"])
        cause, reason = check["cause"], check["reason"].removeprefix(check["cause"] + ": ")
        raise Mismatch(f"{cause}: {reason}\non {check['device']}")
