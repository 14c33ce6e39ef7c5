"""Other libraries' arrays. None of those libraries is imported unless the user has done so."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error, Mismatch

Array = NDArray[Any]

_NAMES = {
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "s32": "int32",
    "s8": "int8",
    "u8": "uint8",
}


def dtype_of(type_name: str) -> np.dtype[Any]:
    if type_name == "bf16":
        import ml_dtypes

        return np.dtype(ml_dtypes.bfloat16)
    return np.dtype(_NAMES[type_name])


def _is_from(array: object, module: str, name: str) -> bool:
    return isinstance(array, getattr(sys.modules.get(module), name, ()))


class Place:
    """Where arrays live. It holds a copy of some host bytes there, and makes views of them."""

    def __init__(self, like: Any, host: Array) -> None:
        self.like, self.host = like, host

    @staticmethod
    def device(like: Any) -> object:
        return None

    def view(
        self, type_name: str, start: int, shape: Sequence[int], strides: Sequence[int], offset: int
    ) -> Any:
        """The tensor's buffer begins at `start`, and it at `offset` in that. All are in bytes."""
        return np.ndarray(shape, dtype_of(type_name), self.host.data, start + offset, strides)

    def fetch(self) -> None:
        """Waits for the device, and brings the host's bytes up to date."""


class _Torch(Place):
    def __init__(self, like: Any, host: Array) -> None:
        super().__init__(like, host)
        self.torch: Any = sys.modules["torch"]
        self.copy = self.torch.from_numpy(host).to(like.device)
        _wait_for_torch(self.copy)

    @staticmethod
    def device(like: Any) -> object:
        return like.device

    def view(
        self, type_name: str, start: int, shape: Sequence[int], strides: Sequence[int], offset: int
    ) -> Any:
        flat = self.copy.view(getattr(self.torch, _NAMES[type_name]))
        size = flat.element_size()
        return flat.as_strided(shape, [s // size for s in strides], (start + offset) // size)

    def fetch(self) -> None:
        if self.copy.device.type != "cpu":
            self.host[:] = to_numpy(self.copy)


class _CuPy(Place):
    def __init__(self, like: Any, host: Array) -> None:
        super().__init__(like, host)
        self.cupy: Any = sys.modules["cupy"]
        with like.device:
            self.copy = self.cupy.asarray(host)
        like.device.synchronize()

    @staticmethod
    def device(like: Any) -> object:
        return like.device.id

    def view(
        self, type_name: str, start: int, shape: Sequence[int], strides: Sequence[int], offset: int
    ) -> Any:
        first = self.copy.data + (start + offset)
        return self.cupy.ndarray(shape, dtype_of(type_name), first, strides)

    def fetch(self) -> None:
        self.host[:] = to_numpy(self.copy)


class _OpenCL(Place):
    def __init__(self, like: Any, host: Array) -> None:
        super().__init__(like, host)
        self.arrays: Any = sys.modules["pyopencl.array"]
        self.copy = self.arrays.to_device(like.queue, host)

    @staticmethod
    def device(like: Any) -> object:
        return like.queue

    def view(
        self, type_name: str, start: int, shape: Sequence[int], strides: Sequence[int], offset: int
    ) -> Any:
        data = self.copy.data.get_sub_region(start, self.host.size - 2 * start)
        return self.arrays.Array(
            self.like.queue, shape, dtype_of(type_name), data=data, offset=offset, strides=strides
        )

    def fetch(self) -> None:
        self.like.queue.finish()
        self.copy.get(ary=self.host)


def place_of(like: object) -> type[Place]:
    if like is None or isinstance(like, np.ndarray):
        return Place
    for module, name, place in [
        ("torch", "Tensor", _Torch),
        ("cupy", "ndarray", _CuPy),
        ("pyopencl.array", "Array", _OpenCL),
    ]:
        if _is_from(like, module, name):
            return place
    raise Error(
        f"like= takes an array of NumPy, PyTorch, CuPy or PyOpenCL, and not {type(like).__name__}"
    )


def _wait_for_torch(tensor: Any) -> None:
    """A copy waits only for the current stream, and the kernel may have run on another."""
    if tensor.is_cuda:
        sys.modules["torch"].cuda.synchronize(tensor.device)


def gpu_is_lost() -> bool:
    """After an illegal access, CUDA fails every later call of the process."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    try:
        if torch and torch.cuda.is_initialized():
            torch.cuda.synchronize()
        elif cupy and cupy.get_default_memory_pool().total_bytes():
            cupy.cuda.Device().synchronize()
    except RuntimeError:
        return True
    return False


class _Capsule:
    """A DLPack tensor on the host. NumPy refuses bf16, so that is relabelled as 16-bit integers."""

    _TYPE_CODE, _UINT, _BFLOAT = 20, 1, 4  # the place of DLTensor.dtype.code, and two of its values
    _pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )

    def __init__(self, array: Any) -> None:
        elsewhere = array.__dlpack_device__()[0] != 1
        self.capsule = array.__dlpack__(dl_device=(1, 0)) if elsewhere else array.__dlpack__()
        tensor = _Capsule._pointer(self.capsule, b"dltensor")
        code = ctypes.c_uint8.from_address(tensor + self._TYPE_CODE)
        self.is_bf16 = code.value == self._BFLOAT
        if self.is_bf16:
            code.value = self._UINT

    def __dlpack__(self, *_: object, **__: object) -> Any:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0


def _from_dlpack(array: Any) -> Any:
    if array.__dlpack_device__()[0] != 1 and "torch" in sys.modules:
        return to_numpy(sys.modules["torch"].from_dlpack(array))
    capsule: Any = _Capsule(array)
    host = np.from_dlpack(capsule)
    return host.view(dtype_of("bf16")) if capsule.is_bf16 else host


def _on_host(array: Any) -> Any:
    if _is_from(array, "torch", "Tensor"):
        torch = sys.modules["torch"]
        _wait_for_torch(array)
        array = array.detach().cpu()
        if array.dtype == torch.bfloat16:
            return array.view(torch.int16).numpy().view(dtype_of("bf16"))
        return array.numpy()
    if _is_from(array, "cupy", "ndarray"):
        array.device.synchronize()
        return array.get()
    if _is_from(array, "pyopencl.array", "Array"):
        return array.get()
    if hasattr(array, "__array__") or hasattr(array, "__array_interface__"):
        return array
    if hasattr(array, "__dlpack__"):
        return _from_dlpack(array)
    if hasattr(array, "numpy"):
        return array.numpy()
    kind = "None" if array is None else f"a {type(array).__name__}"
    raise Mismatch(f"wrong type: the output is {kind}, and not an array")


def to_numpy(array: Any) -> Array:
    return np.asarray(_on_host(array))


def with_type(array: Array, type_name: str) -> Array:
    """Refuses another type: converting it here would hide how the kernel rounds."""
    dtype = dtype_of(type_name)
    if array.dtype == dtype or array.dtype.name == dtype.name:
        return array
    if array.dtype.str[1:] in {"bf16": ("u2", "V2"), "u8": ("b1",), "s8": ("b1",)}.get(
        type_name, ()
    ):
        return array.view(dtype)
    raise Mismatch(f"wrong type: the output is {array.dtype}, and must be {dtype} ({type_name})")
