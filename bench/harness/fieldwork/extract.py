"""Turns the files that bench/layers/recorder leaves into recordings of the heaviest kernels."""

import json
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from harness import opencl
from harness.fieldwork.includes import include_folders, inline_includes
from harness.fieldwork.recordings import Recording, RecordingSet, Role
from harness.fieldwork.replay import allocate, bind
from harness.opencl import Bytes, Device
from harness.worker import CaseError

LEAST_SHARE = 0.005  # of its workload's kernel time, for a kernel to be kept
UNKNOWN_SOURCE = "0"


@dataclass(frozen=True)
class LoggedLaunch:
    items: int
    seconds: float
    snapshot: int  # negative if none was taken


@dataclass
class LoggedKernel:
    program: str
    name: str
    launches: list[LoggedLaunch] = field(default_factory=list)

    def seconds(self) -> float:
        return sum(launch.seconds for launch in self.launches)

    def best_snapshot(self) -> int:
        """The last of the largest launches, among those that did about the usual work."""
        saved = [launch for launch in self.launches if launch.snapshot >= 0]
        largest = [launch for launch in saved if launch.items == saved[-1].items]
        usual = statistics.median(launch.seconds for launch in largest)
        return [launch for launch in largest if launch.seconds >= usual / 2][-1].snapshot


def read_log(folder: Path) -> list[LoggedKernel]:
    """The kernels that were launched, those with most time first."""
    if not (folder / "launches").exists():
        raise CaseError("it launched no kernel")
    launches = defaultdict(list)
    for line in (folder / "launches").read_text().splitlines():
        program, name, items, seconds, snapshot = line.split()
        launches[program, name].append(LoggedLaunch(int(items), float(seconds), int(snapshot)))
    kernels = [LoggedKernel(program, name, each) for (program, name), each in launches.items()]
    return sorted(kernels, key=LoggedKernel.seconds, reverse=True)


def declared_role(recording: Recording, index: int) -> Role:
    qualifiers = {each.type.split()[0] for each in recording.arguments if each.memory == index}
    if qualifiers == {"const"}:
        return "input"
    return "output" if qualifiers == {"write_only"} else "updated"


def find_roles(device: Device, source: bytes, recording: Recording, before: list[Bytes]) -> None:
    """Learns how the kernel uses each memory object.

    Where the declaration does not say, the kernel runs again with a bit of each word flipped. If
    its results stay the same, it never read the object.
    """
    for index, memory in enumerate(recording.memory):
        memory.role = declared_role(recording, index)
    undecided = [i for i, memory in enumerate(recording.memory) if memory.role == "updated"]
    if not undecided:
        return
    objects = [allocate(device, memory) for memory in recording.memory]
    # These are the recorder's options, so the driver has the program in its cache.
    program = device.build(source, f"{recording.options} -cl-kernel-arg-info")
    launch = bind(device, program, recording, objects)

    def run(contents: list[Bytes]) -> list[Bytes]:
        for target, data in zip(objects, contents, strict=True):
            opencl.write(target, data)
        launch.enqueue()
        return [opencl.read(target) for target in objects]

    usual = run(before)
    is_changed = [not np.array_equal(a, b) for a, b in zip(usual, before, strict=True)]
    for index in undecided:
        memory = recording.memory[index]
        # An unchanged object may hold indices, which must not be flipped. But if nothing changed,
        # one of them already held the result.
        if any(is_changed) and not is_changed[index]:
            memory.role = "input"
            continue
        flipped = before[index].copy()
        flipped[::4] ^= 1
        results = run([*before[:index], flipped, *before[index + 1 :]])
        is_untouched = (usual[index] == before[index]) & (results[index] == flipped)
        results[index][is_untouched] = usual[index][is_untouched]
        if is_untouched.all():
            memory.role = "input"
        elif all(map(np.array_equal, results, usual)):
            memory.role = "output"


@dataclass(frozen=True)
class Extraction:
    workload: str
    folder: Path
    recordings: RecordingSet
    device_name: str

    def keep_heaviest(self, count: int) -> dict[str, Recording]:
        """Replaces the workload's recordings. Kernels of one name count as one."""
        kernels = read_log(self.folder)
        total = sum(kernel.seconds() for kernel in kernels)
        kept: dict[str, Recording] = {}
        for kernel in kernels:
            name, share = f"{self.workload}.{kernel.name}", kernel.seconds() / total
            is_wanted = len(kept) < count and name not in kept and share >= LEAST_SHARE
            if is_wanted and kernel.program != UNKNOWN_SOURCE:
                kept[name] = self.recording_of(kernel, share)
        if not kept:
            raise CaseError("none of its kernels could be traced to a source")
        for stale in self.recordings.names_of(self.workload):
            self.recordings.path(stale).unlink()
        for name, recording in kept.items():
            self.recordings.save(name, recording)
        return kept

    def recording_of(self, kernel: LoggedKernel, share: float) -> Recording:
        folder, snapshot = self.folder, kernel.best_snapshot()
        options = (folder / f"{kernel.program}.options").read_text()
        source = (folder / f"{kernel.program}.cl").read_bytes()
        source = inline_includes(source, [*include_folders(options), folder])
        recording = Recording.parse(
            dict(
                json.loads((folder / f"{snapshot}.json").read_text()),
                application=self.workload.partition("_")[0],
                kernel=kernel.name,
                source=self.recordings.write_blob(source),
                options=options,
                launches=len(kernel.launches),
                seconds=kernel.seconds(),
                share=share,
            )
        )
        contents = [
            np.fromfile(folder / f"{snapshot}.{index}.bin", np.uint8)
            for index in range(len(recording.memory))
        ]
        device = opencl.open_device(self.device_name)
        with device.scope():
            find_roles(device, source, recording, contents)
        for memory, data in zip(recording.memory, contents, strict=True):
            if memory.role != "output":
                memory.contents = self.recordings.write_blob(data.tobytes())
        return recording
