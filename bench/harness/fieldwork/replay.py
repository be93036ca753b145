"""A set of recordings as a suite. A result is judged by comparing it with the peers' results."""

import hashlib
import time
from collections.abc import Sequence
from ctypes import c_void_p
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import opencl
from harness.drivers import UsageError
from harness.fieldwork.agreement import differing_share, is_permutation
from harness.fieldwork.recordings import Argument, Memory, Recording, RecordingSet, Role
from harness.opencl import Buffer, Device, Image, Launch, Local, MemoryObject, Range
from harness.suite import Failure, KernelSuite, Verdict
from harness.timing import Measurement, Result, Trial

MOST_BATCH_BYTES = 200 << 20
PERMUTED = "the same words in another order"


def allocate(device: Device, memory: Memory) -> MemoryObject:
    if memory.image:
        return Image(device, memory.size, memory.access, memory.image, memory.region)
    return Buffer(device, memory.size, memory.access)


def bind(
    device: Device, program: c_void_p, recording: Recording, objects: Sequence[MemoryObject]
) -> Launch:
    """The recorded launch, on these memory objects."""

    def passed(argument: Argument) -> opencl.Argument:
        if argument.memory is not None:
            target = objects[argument.memory]
            if argument.window and isinstance(target, Buffer):
                return target.window(*argument.window)
            return target.handle
        if argument.sampler:
            return device.sampler(*argument.sampler)
        return bytes.fromhex(argument.value) or Local(argument.size)

    items = Range(recording.global_size, recording.local_size, recording.offset)
    return Launch(device, program, recording.kernel, items, list(map(passed, recording.arguments)))


@dataclass(frozen=True)
class Instance:
    objects: list[MemoryObject]
    launch: Launch


class ReplayTrial(Trial):
    """Each run of a batch has its own copy of the memory that it updates, so all start afresh."""

    def __init__(self, device: Device, recordings: RecordingSet, name: str, scratch: Path) -> None:
        self.device = device
        self.scratch = scratch
        self.recording = recording = recordings.load(name)
        self.pristine = [allocate(device, memory) for memory in recording.memory]
        for target, memory in zip(self.pristine, recording.memory, strict=True):
            opencl.write(target, recordings.contents(memory))
        objects = self.duplicate(self.pristine, "output", "updated")
        source = recordings.read_blob(recording.source)
        # The macro keeps cases that share a program from sharing its cached build.
        options = f"{recording.options} -DFIELDWORK_{recording.kernel}"
        start = time.perf_counter()
        self.program = device.build(source, options)
        self.batch = [Instance(objects, bind(device, self.program, recording, objects))]
        self.build_seconds = time.perf_counter() - start

    def indices(self, *roles: Role) -> list[int]:
        return [i for i, memory in enumerate(self.recording.memory) if memory.role in roles]

    def duplicate(self, objects: list[MemoryObject], *roles: Role) -> list[MemoryObject]:
        copies = objects.copy()
        for i in self.indices(*roles):
            copies[i] = allocate(self.device, self.recording.memory[i])
        return copies

    def restore(self, instance: Instance, role: Role) -> None:
        for i in self.indices(role):
            instance.objects[i].copy_from(self.pristine[i])

    def prepare(self, runs: int) -> int:
        updated_bytes = sum(self.pristine[i].size for i in self.indices("updated"))
        if not updated_bytes:
            self.batch = self.batch[:1] * runs
            return runs
        runs = max(1, min(runs, MOST_BATCH_BYTES // updated_bytes))
        while len(self.batch) < runs:
            objects = self.duplicate(self.batch[0].objects, "updated")
            launch = bind(self.device, self.program, self.recording, objects)
            self.batch.append(Instance(objects, launch))
        for instance in self.batch[:runs]:
            self.restore(instance, "updated")
        return runs

    def enqueue(self, runs: int) -> None:
        for instance in self.batch[:runs]:
            instance.launch.enqueue()

    def clear_outputs(self) -> None:
        self.restore(self.batch[0], "output")

    def result(self) -> Result:
        """The files are named by their hash, so equal results are stored once and compare equal."""
        paths = []
        for i in self.indices("output", "updated"):
            data = opencl.read(self.batch[0].objects[i])
            paths.append(self.scratch / hashlib.sha1(data.data).hexdigest())
            if not paths[-1].exists():
                data.tofile(paths[-1])
        return tuple(paths)


def disagreement(recording: Recording, result: Result, reference: Result) -> str:
    """How two results differ, if they do."""
    written = [i for i, memory in enumerate(recording.memory) if memory.role != "input"]
    for index, ours, theirs in zip(written, result, reference, strict=True):
        if ours == theirs:
            continue
        contents = np.fromfile(ours, np.uint8), np.fromfile(theirs, np.uint8)
        if share := differing_share(recording, index, *contents):
            if is_permutation(*contents):
                return PERMUTED
            return f"{share:.2%} of memory object {index} differs"
    return ""


@dataclass(frozen=True)
class Fieldwork(KernelSuite):
    recordings: RecordingSet

    def names(self) -> list[str]:
        if names := self.recordings.names():
            return names
        raise UsageError(f"{self.recordings.folder} has no recordings; `record` makes them")

    def set_up(self, name: str, device: Device, scratch: Path) -> Trial:
        return ReplayTrial(device, self.recordings, name, scratch)

    def judge(self, name: str, ours: Measurement, peers: list[Measurement]) -> Verdict | Failure:
        """Each of our results must agree with one of a peer's."""
        recording = self.recordings.load(name)
        references = list(dict.fromkeys(result for peer in peers for result in peer.results))
        if not references:
            return Verdict.UNJUDGED
        faults = set()
        for result in set(ours.results):
            differences = [disagreement(recording, result, each) for each in references]
            if all(differences):
                faults.add(differences[0])
        if not faults:
            return Verdict.RIGHT
        first, *others = references
        if faults == {PERMUTED} or any(disagreement(recording, each, first) for each in others):
            return Verdict.UNORDERED
        return Failure(f"wrong result: {min(faults)}")
