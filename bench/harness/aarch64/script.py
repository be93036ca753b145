"""A case of the yardstick as files and a command line for bench_launcher."""

from collections.abc import Sequence
from ctypes import c_void_p
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import DTypeLike

from harness.opencl import Device, Launch, Local, Range
from harness.timing import FILL
from harness.yardstick.workbench import Array, Output, Value, Workbench, scalar_bytes


class FileOutput(Output):
    def __init__(self, path: Path, shape: int | Sequence[int], dtype: DTypeLike) -> None:
        self.path = path
        self.shape = shape
        self.dtype = np.dtype(dtype)

    def read(self) -> Array:
        return np.fromfile(self.path, self.dtype).reshape(self.shape)


def commas(sizes: Sequence[int]) -> str:
    return ",".join(map(str, sizes))


class ScriptBench(Workbench):
    """It has no device. Its programs and launches are lists of words, which cases only pass on."""

    def __init__(self, folder: Path, scale: str) -> None:
        super().__init__(cast(Device, None), scale, seed=0)
        self.folder = folder
        self.buffers: list[Path] = []
        self.program_count = 0

    def add_buffer(self, data: bytes) -> Path:
        self.buffers.append(self.folder / f"buffer{len(self.buffers)}")
        self.buffers[-1].write_bytes(data)
        return self.buffers[-1]

    def output(self, shape: int | Sequence[int], dtype: DTypeLike = np.float32) -> Output:
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        self.outputs.append(FileOutput(self.add_buffer(bytes([FILL]) * size), shape, dtype))
        return self.outputs[-1]

    def build(self, source: str, options: str = "") -> c_void_p:
        self.program_count += 1
        path = self.folder / f"program{self.program_count}.cl"
        path.write_text(source, encoding="utf-8")
        return cast(c_void_p, ["program", str(path), options])

    def launch(self, program: c_void_p, name: str, items: Range, *values: Value) -> Launch:
        arguments = [word for value in values for word in self.words_of(value)]
        sizes = [commas(items.global_size), commas(items.local_size)]
        return cast(Launch, (program, name, [*arguments, "launch", *sizes]))

    def words_of(self, value: Value) -> list[str]:
        match value:
            case np.ndarray():
                return ["memory", str(self.buffers.index(self.add_buffer(value.tobytes())))]
            case Output():
                return ["memory", str(self.buffers.index(cast(FileOutput, value).path))]
            case Local():
                return ["local", str(value.size)]
            case _:
                return ["value", scalar_bytes(value).hex()]

    def command_line(self, launches: Sequence[Launch]) -> list[str]:
        words = [word for path in self.buffers for word in ("buffer", str(path))]
        built = None
        for program, name, rest in cast(Sequence[tuple[list[str], str, list[str]]], launches):
            words += [*(program if program is not built else []), "kernel", name, *rest]
            built = program
        return words
