"""The few calls of libsprout that the benchmarks make."""

import ctypes
from pathlib import Path

from bench.harness import BIN, Failure

ABSENT = 12


class _Error(ctypes.Structure):
    _fields_ = [("status", ctypes.c_int), ("message", ctypes.c_char * 508)]


class _Wait(ctypes.Structure):
    _fields_ = [("timeout_ms", ctypes.c_int32), ("cancel", ctypes.c_void_p)]


class Game:
    def __init__(self, install: Path) -> None:
        self._library = ctypes.CDLL(str(BIN / "libsprout.so"))
        self._game = ctypes.c_void_p()
        self._call("sprout_attach", bytes(install), ctypes.byref(self._game))

    def close(self) -> None:
        self._library.sprout_detach(self._game)

    def read(self, path: str, offset: int, size: int, timeout_ms: int = -1) -> bytes | None:
        """None if the bytes are not here and `timeout_ms` is 0."""
        file, count, buffer = ctypes.c_void_p(), ctypes.c_size_t(), ctypes.create_string_buffer(size)
        wait = ctypes.byref(_Wait(timeout_ms))
        if not self._call("sprout_open", self._game, path.encode(), wait, ctypes.byref(file)):
            return None
        try:
            place = (ctypes.c_uint64(offset), buffer, ctypes.c_size_t(size))
            here = self._call("sprout_read", file, *place, wait, ctypes.byref(count))
            return buffer.raw[: count.value] if here else None
        finally:
            self._library.sprout_close(file)

    def _call(self, name: str, *arguments: object) -> bool:
        error = _Error()
        status = self._library[name](*arguments, ctypes.byref(error))
        if status not in (0, ABSENT):
            raise Failure(f"{name}: {error.message.decode()}")
        return bool(status == 0)
