"""A set of recorded launches: a folder with NAME.json for each, and the blobs that they share."""

import hashlib
import json
import lzma
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from harness.opencl import Bytes
from harness.timing import FILL

Role = Literal["input", "output", "updated"]


@dataclass
class Argument:
    """A memory object, a sampler, a value, or else so many bytes of local memory."""

    type: str
    memory: int | None = None  # an index into Recording.memory; arguments that alias share one
    window: list[int] = field(default_factory=list)  # a sub-buffer's origin and size
    sampler: list[int] = field(default_factory=list)  # normalised, addressing mode, filter mode
    value: str = ""  # in hexadecimal
    size: int = 0


@dataclass
class Memory:
    """A whole buffer, or an image."""

    size: int
    access: int  # CL_MEM_READ_ONLY and the like
    image: list[int] = field(default_factory=list)  # object type, channel order, channel type
    region: list[int] = field(default_factory=list)
    role: Role = "updated"
    contents: str = ""  # a blob; an output has none


@dataclass
class Recording:
    application: str
    kernel: str
    source: str  # a blob
    options: str
    offset: list[int]
    global_size: list[int]
    local_size: list[int]
    arguments: list[Argument]
    memory: list[Memory]
    launches: int  # of this kernel in its workload,
    seconds: float  # their total time on the recording driver,
    share: float  # and their share of the time of all the workload's kernels

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> "Recording":
        arguments = [Argument(**each) for each in fields["arguments"]]
        memory = [Memory(**each) for each in fields["memory"]]
        return cls(**{**fields, "arguments": arguments, "memory": memory})

    def blobs(self) -> set[str]:
        return {self.source} | {memory.contents for memory in self.memory if memory.contents}


def compress(data: bytes) -> bytes:
    """The window is wide enough to find the repeats in a picture."""
    search = {"preset": 2, "dict_size": 8 << 20, "nice_len": 273, "depth": 32}
    filters = [{"id": lzma.FILTER_LZMA2, **search}]
    return lzma.compress(data, check=lzma.CHECK_CRC32, filters=filters)


def quads(data: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(data, np.uint32).reshape(-1, 4)


def steps(data: bytes) -> bytes:
    return np.diff(quads(data), axis=0, prepend=np.zeros((1, 4), np.uint32)).tobytes()


def is_running_sum(data: bytes) -> bool:
    """Whether large data, such as an integral image, compresses far better as its steps."""
    if len(data) <= 1 << 20 or len(data) % 16:
        return False
    middle = len(data) // 32 * 16
    sample = data[middle : middle + (1 << 18)]
    return len(compress(steps(sample))) < len(compress(sample)) / 2


@dataclass(frozen=True)
class RecordingSet:
    folder: Path

    @classmethod
    def default(cls, guise: str) -> "RecordingSet":
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return cls(cache / "fieldwork" / guise)

    def names(self) -> list[str]:
        """Each is WORKLOAD.KERNEL."""
        return sorted(path.stem for path in self.folder.glob("*.json"))

    def names_of(self, workload: str) -> list[str]:
        return [name for name in self.names() if name.startswith(f"{workload}.")]

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def blob_path(self, blob: str) -> Path:
        return self.folder / "blobs" / f"{blob}.xz"

    def files(self, name: str) -> list[Path]:
        return [self.path(name), *map(self.blob_path, sorted(self.load(name).blobs()))]

    def load(self, name: str) -> Recording:
        return Recording.parse(json.loads(self.path(name).read_text()))

    def save(self, name: str, recording: Recording) -> None:
        write_whole(self.path(name), json.dumps(asdict(recording)).encode())

    def read_blob(self, blob: str) -> bytes:
        data = lzma.decompress(self.blob_path(blob).read_bytes())
        return quads(data).cumsum(0, np.uint32).tobytes() if blob.endswith("-steps") else data

    def write_blob(self, data: bytes) -> str:
        """Stores the data once, and returns its name."""
        blob = hashlib.sha1(data).hexdigest()[:16]
        if is_running_sum(data):
            blob, data = f"{blob}-steps", steps(data)
        if not self.blob_path(blob).exists():
            write_whole(self.blob_path(blob), compress(data))
        return blob

    def contents(self, memory: Memory) -> Bytes:
        if not memory.contents:
            return np.full(memory.size, FILL, np.uint8)
        return np.frombuffer(self.read_blob(memory.contents), np.uint8)


def write_whole(path: Path, data: bytes) -> None:
    """An interrupted recording must not leave half a file under a name that is trusted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".unfinished")
    unfinished.write_bytes(data)
    unfinished.replace(path)
