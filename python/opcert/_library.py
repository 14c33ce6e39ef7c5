"""The functions of opcert.h that the package calls."""

from __future__ import annotations

import ctypes
import os
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error, Mismatch

DST = -1
GUARD_BYTES = 4096
TYPES = ("f32", "f16", "bf16", "s32", "s8", "u8")
PROFILES = ("portable", "strict", "relaxed")

Axes = c_int64 * 6
CaseTest = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)
_Out = POINTER(c_void_p)


def _status(status: int) -> None:
    if status:
        kind = {1: Mismatch, 3: MemoryError}.get(status, Error)
        raise kind(lib.opc_error().decode(errors="replace"))


# The result, and then the arguments. A function that gives a status raises unless that is OPC_OK.
PROTOTYPES: dict[str, list[Any]] = {
    "opc_version": [c_char_p],
    "opc_error": [c_char_p],
    "opc_case_parse": [_status, c_char_p, _Out],
    "opc_case_free": [None, c_void_p],
    "opc_case_line": [c_char_p, c_void_p],
    "opc_case_id": [c_char_p, c_void_p],
    "opc_case_inputs": [c_int, c_void_p],
    "opc_case_params": [c_char_p, c_void_p],
    "opc_tensor_name": [c_char_p, c_void_p, c_int],
    "opc_tensor_type": [c_int, c_void_p, c_int],
    "opc_tensor_shape": [c_int, c_void_p, c_int, Axes],
    "opc_tensor_pitches": [c_int64, c_void_p, c_int, Axes],
    "opc_packed_bytes": [c_size_t, c_void_p, c_int],
    "opc_pack": [_status, c_void_p, c_int, c_void_p, c_void_p],
    "opc_unpack": [_status, c_void_p, c_int, c_void_p, c_void_p],
    "opc_result_expected": [c_void_p, c_void_p],
    "opc_result_lo": [c_void_p, c_void_p],
    "opc_result_hi": [c_void_p, c_void_p],
    "opc_result_weakness": [c_char_p, c_void_p],
    "opc_prepare_output": [_status, c_void_p, c_void_p, c_size_t],
    "opc_buffers_new": [_status, c_void_p, c_void_p, c_int, _Out],
    "opc_buffers_free": [None, c_void_p],
    "opc_buffers_tensor": [c_void_p, c_void_p, c_int],
    "opc_buffers_result": [c_void_p, c_void_p],
    "opc_buffers_judge": [_status, c_void_p],
    "opc_domain_new": [_status, c_char_p, c_char_p, CaseTest, c_void_p, _Out],
    "opc_domain_free": [None, c_void_p],
    "opc_domain_holds": [_status, c_void_p, c_void_p],
    "opc_domain_draw": [_status, c_void_p, c_int, c_uint64, CaseTest, c_void_p],
    "opc_domain_shrink": [_status, c_void_p, c_void_p, CaseTest, c_void_p, _Out],
}


def _locate() -> tuple[Path, Path]:
    """The library and the program: a wheel's own, or those of a build folder."""
    native = Path(__file__).parent / "native"
    if native.is_dir():
        return native / "libopcert.so", native / "opcert"
    if "OPCERT_BUILDDIR" not in os.environ:
        raise ImportError(
            "this is opcert's source folder: install the package with pip, or set "
            "OPCERT_BUILDDIR to a folder in which opcert has been built"
        )
    build = Path(os.environ["OPCERT_BUILDDIR"]).resolve()
    return build / ".libs/libopcert.so", build / "opcert"


LIBRARY, PROGRAM = _locate()
lib = ctypes.CDLL(str(LIBRARY))
for _name, (_result, *_arguments) in PROTOTYPES.items():
    getattr(lib, _name).restype, getattr(lib, _name).argtypes = _result, _arguments

version: str = lib.opc_version().decode()


class Handle:
    """Owns what a function of the library has made. It can be passed as that pointer."""

    def __init__(self, make: Any, free: Any, *arguments: object) -> None:
        self._as_parameter_, self._free = c_void_p(), free
        make(*arguments, ctypes.byref(self._as_parameter_))

    def __del__(self) -> None:
        self._free(self._as_parameter_)


def c_text(text: str) -> bytes:
    if not isinstance(text, str) or "\0" in text:
        raise Error(f"{text!r} is not a line of text")
    return text.encode(errors="replace")


def parse(line: str) -> Handle:
    return Handle(lib.opc_case_parse, lib.opc_case_free, c_text(line))


class _Borrowed:
    def __init__(self, owner: Handle, address: int, size: int) -> None:
        self.owner = owner
        self.__array_interface__ = {"data": (address, False), "shape": (size,), "typestr": "|u1"}


def borrow(owner: Handle, address: int, size: int) -> NDArray[np.uint8]:
    """The library's memory as bytes. The array and all its views keep the owner alive."""
    return np.asarray(_Borrowed(owner, address, size))
