"""A case's tensors, and the memory that holds them between guards."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np

from ._arrays import Array, Place, dtype_of, place_of, to_numpy, with_type
from ._errors import Mismatch
from ._library import DST, GUARD_BYTES, PROFILES, TYPES, Axes, Handle, borrow, lib, parse


class Memory:
    """The library's buffers for a case. Nothing is computed until something asks for it."""

    guard = GUARD_BYTES
    is_sent_back = False

    def __init__(self, line: str, profile: str) -> None:
        self.line, self.profile = line, profile

    @cached_property
    def buffers(self) -> Handle:
        profile = PROFILES.index(self.profile)
        return Handle(lib.opc_buffers_new, lib.opc_buffers_free, parse(self.line), None, profile)

    @property
    def result(self) -> int:
        return int(lib.opc_buffers_result(self.buffers))

    def region(self, number: int, size: int) -> Array:
        """A tensor's bytes, with a guard on each side."""
        start = lib.opc_buffers_tensor(self.buffers, number)
        return borrow(self.buffers, start - self.guard, size + 2 * self.guard)

    def judge(self) -> None:
        lib.opc_buffers_judge(self.buffers)


class Tensor:
    """An input or the output of a case.

    Element i lies at `offset + sum(i * pitches)` in `packed`. In the layouts c16 and n4c32, a pitch
    of N or C is the step from one block to the next.
    """

    __module__ = "opcert"

    def __init__(self, case: Handle, number: int, memory: Memory) -> None:
        self._case, self._number, self._memory = case, number, memory
        self._places: dict[object, Place] = {}
        self._copies: list[Place] = []
        self._handed_out = False
        self._last_view: Any = None
        axes = Axes()
        rank = lib.opc_tensor_shape(case, number, axes)
        self.name: str = lib.opc_tensor_name(case, number).decode()
        self.type: str = TYPES[lib.opc_tensor_type(case, number)]
        self.shape: tuple[int, ...] = tuple(axes[:rank])
        self.offset: int = lib.opc_tensor_pitches(case, number, axes)
        self.pitches: tuple[int, ...] = tuple(axes[:rank])
        self._bytes: int = lib.opc_packed_bytes(case, number)

    def __repr__(self) -> str:
        return f"<Tensor {self.name} {self.type} {self.shape}>"

    @property
    def dtype(self) -> np.dtype[Any]:
        return dtype_of(self.type)

    @property
    def packed(self) -> Array:
        """The whole buffer, with its halo and spare lanes, as a flat NumPy array between guards."""
        self._handed_out = True
        return self._flat

    def view(self, like: Any = None) -> Any:
        """The buffer between guards where `like` lives, with the tensor's shape and pitches.

        No strides describe a layout with blocks, so that comes flat, as `packed` does.
        """
        self._handed_out = True
        kind = place_of(like)
        key = kind, kind.device(like)
        if key not in self._places:
            self._places[key] = kind(like, self._region)
        size, start = self.dtype.itemsize, self._memory.guard
        if self._is_blocked:
            geometry: Any = (self._bytes // size,), (size,), 0
        else:
            geometry = self.shape, tuple(p * size for p in self.pitches), self.offset * size
        self._last_view = self._places[key].view(self.type, start, *geometry)
        return self._last_view

    @cached_property
    def _region(self) -> Array:
        return self._memory.region(self._number, self._bytes)

    @property
    def _flat(self) -> Array:
        return self._region[self._memory.guard : -self._memory.guard].view(self.dtype)

    @property
    def _dense_bytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def _is_blocked(self) -> bool:
        """In a layout with blocks, no axis has neighbours in memory."""
        return min(self.pitches) > 1

    @property
    def _is_dense(self) -> bool:
        steps = tuple(math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape)))
        return self.pitches == steps and self._bytes == self._dense_bytes

    def _unpack(self) -> Array:
        dense = np.empty(self.shape, self.dtype)
        lib.opc_unpack(self._case, self._number, self._flat.ctypes.data, dense.ctypes.data)
        return dense

    def _dense(self, like: Any) -> Any:
        if self._is_dense:
            return self.view(like)
        dense = self._unpack()
        self._copies.append(place_of(like)(like, dense.reshape(-1).view(np.uint8)))
        return self._copies[-1].view(self.type, 0, self.shape, dense.strides, 0)

    def _fetch(self) -> None:
        """Brings back what devices hold. The library sees every change but one to a dense copy."""
        for place in self._places.values():
            place.fetch()
        for copy in self._copies:
            copy.fetch()
            changed = np.flatnonzero(copy.host != self._unpack().reshape(-1).view(np.uint8))
            if changed.size:
                position = changed[0] // self.dtype.itemsize
                raise Mismatch(f"input changed: {self.name} changed at dense position {position}")

    def _store(self, output: Any) -> None:
        """Takes an output that is dense or packed. It may be a view of this very buffer."""
        if output is self._last_view:
            return
        array = to_numpy(output)
        is_packed = array.shape == self._flat.shape and not self._is_dense
        if array.shape != self.shape and not is_packed:
            raise Mismatch(f"wrong shape: the output is {array.shape}, and must be {self.shape}")
        array = with_type(array, self.type)
        if array.shape != self.shape:
            self._flat[...] = array
        elif not self._is_blocked:
            self.view()[...] = array
        else:
            dense = np.array(array, self.dtype, order="C")
            lib.opc_pack(self._case, DST, dense.ctypes.data, self._flat.ctypes.data)

    def _poison(self) -> None:
        self._places.clear()
        self._last_view = None
        lib.opc_prepare_output(self._memory.result, self._flat.ctypes.data, self._bytes)
