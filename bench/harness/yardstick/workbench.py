"""What a file of cases is written with."""

import time
from collections.abc import Callable, Sequence
from ctypes import c_float, c_int, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from harness.opencl import Argument, Buffer, Device, Launch, Local, Range, read, write
from harness.timing import FILL

Array = NDArray[Any]

SCALES = ("small", "cpu", "gpu")
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Job:
    """The launches of one run, which gives the same result however often it is repeated."""

    launches: Sequence[Launch]
    is_right: Callable[[], bool]


@dataclass(frozen=True)
class Case:
    set_up: Callable[["Workbench"], Job]


def case(set_up: Callable[["Workbench"], Job]) -> Case:
    """Marks a function as a case of its file, under the function's name."""
    return Case(set_up)


class Output:
    """A buffer that a case must write."""

    def __init__(self, device: Device, shape: int | Sequence[int], dtype: DTypeLike) -> None:
        self.shape = shape
        self.dtype = np.dtype(dtype)
        self.buffer = Buffer(device, int(np.prod(shape)) * self.dtype.itemsize)

    def read(self) -> Array:
        return read(self.buffer).view(self.dtype).reshape(self.shape)

    def clear(self) -> None:
        write(self.buffer, np.full(self.buffer.size, FILL, np.uint8))

    def has_gaps(self) -> bool:
        """Whether an item is unwritten. Integers may equal the fill, so are not judged."""
        if self.dtype.kind != "f":
            return False
        unwritten = np.full(self.dtype.itemsize, FILL, np.uint8).view(self.dtype)
        return bool((self.read() == unwritten).any())

    def equals(self, expected: Array) -> Callable[[], bool]:
        return lambda: np.array_equal(self.read(), expected)

    def nears(self, expected: Array, tolerance: float = 1e-5) -> Callable[[], bool]:
        return lambda: is_near(self.read(), expected, tolerance)


def is_near(found: Array, expected: Array, tolerance: float) -> bool:
    """The tolerance is relative to the largest value expected."""
    return bool(np.abs(found - expected).max() <= tolerance * np.abs(expected).max())


Value = Array | Output | Local | int | float


def scalar_bytes(value: float) -> bytes:
    return bytes(c_int(value) if isinstance(value, int) else c_float(value))


class Workbench:
    """Makes a case's inputs, outputs and launches, and times the building of its kernels."""

    def __init__(self, device: Device, scale: str, seed: int) -> None:
        self.device = device
        self.scale = scale
        self.random = np.random.default_rng(seed)
        self.outputs: list[Output] = []
        self.build_seconds = 0.0
        self.size = ""

    def pick(self, small: int, cpu: int, gpu: int) -> int:
        return (small, cpu, gpu)[SCALES.index(self.scale)]

    def count(self, small: int, cpu: int, gpu: int) -> int:
        """Picks the number of items, which reports show."""
        n = self.pick(small, cpu, gpu)
        is_power = n.bit_count() == 1 and n > 1 << 12
        self.size = "2" + str(n.bit_length() - 1).translate(SUPERSCRIPTS) if is_power else str(n)
        return n

    def side(self, small: int, cpu: int, gpu: int) -> int:
        """Picks the side of a square, which reports show."""
        n = self.pick(small, cpu, gpu)
        self.size = f"{n}²"
        return n

    def floats(self, *shape: int, low: float = 0, high: float = 1) -> Array:
        return self.random.random(shape, np.float32) * np.float32(high - low) + np.float32(low)

    def output(self, shape: int | Sequence[int], dtype: DTypeLike = np.float32) -> Output:
        self.outputs.append(Output(self.device, shape, dtype))
        return self.outputs[-1]

    def build(self, source: str, options: str = "") -> c_void_p:
        start = time.perf_counter()
        program = self.device.build(source.encode(), options)
        self.build_seconds += time.perf_counter() - start
        return program

    def launch(self, program: c_void_p, name: str, items: Range, *values: Value) -> Launch:
        """An array is copied into a new buffer. Numbers are passed as `int` and `float`."""
        arguments = [self.argument(value) for value in values]
        start = time.perf_counter()
        launch = Launch(self.device, program, name, items, arguments)
        self.build_seconds += time.perf_counter() - start
        return launch

    def argument(self, value: Value) -> Argument:
        match value:
            case np.ndarray():
                buffer = Buffer(self.device, value.nbytes)
                write(buffer, value.ravel().view(np.uint8))
                return buffer.handle
            case Output():
                return value.buffer.handle
            case Local():
                return value
            case _:
                return scalar_bytes(value)
