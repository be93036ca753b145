"""The one way in which kernels are timed."""

import statistics
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from harness.opencl import Device

FILL = 0xCD  # what outputs hold before a checked run, so that unwritten items show

BATCH_SECONDS = 0.003  # long enough that waiting for the device is a small part of it
MOST_RUNS_A_BATCH = 100
LEAST_SAMPLES = 5
COMPILER_PATIENCE_SECONDS = 30

Result = tuple[Path, ...]  # files that hold the memory which a run has written


@dataclass(frozen=True)
class Timing:
    """In seconds. With no time for sampling, a case is only run twice and checked."""

    warm_up: float = 0.3
    sampling: float = 0.3
    pause: float = 0  # before each run, to make the work bursty
    timeout: float = 120


@dataclass(frozen=True)
class Measurement:
    run: float  # the median seconds of a run
    cold_build: float  # the seconds from source to first result, less `run`
    size: str = ""
    results: tuple[Result, ...] = ()


class Trial(ABC):
    """A case that is set up on a device. A run is one or more launches."""

    device: Device
    build_seconds: float
    size = ""

    @abstractmethod
    def prepare(self, runs: int) -> int:
        """Readies a batch of up to this many runs, and returns how many. This is not timed."""

    @abstractmethod
    def enqueue(self, runs: int) -> None: ...

    @abstractmethod
    def clear_outputs(self) -> None: ...

    @abstractmethod
    def result(self) -> Result:
        """Raises CaseError if the result is known to be wrong."""


def measure(trial: Trial, timing: Timing, spinning_threads: set[int]) -> Measurement:
    """Checks both the first run and a last one, since drivers switch code as they warm up.

    `spinning_threads` were running before the case was set up, so they are not its compilers.
    """
    first_seconds, first_result = checked_run(trial)
    samples = []
    if timing.sampling:
        runs = warm_up(trial, timing, spinning_threads)
        samples = sample(trial, runs, timing.sampling, timing.pause, LEAST_SAMPLES)
    last_seconds, last_result = checked_run(trial)
    measurement = summarise(trial.build_seconds, first_seconds, samples or [last_seconds])
    return replace(measurement, size=trial.size, results=(first_result, last_result))


def summarise(build: float, first_run: float, later_runs: Sequence[float]) -> Measurement:
    """Drivers leave much of a build until the first run, so its excess counts as building."""
    run = statistics.median(later_runs)
    return Measurement(run, build + max(first_run - run, 0))


def checked_run(trial: Trial) -> tuple[float, Result]:
    trial.clear_outputs()
    return time_batch(trial, 1, pause=0), trial.result()


def warm_up(trial: Trial, timing: Timing, spinning_threads: set[int]) -> int:
    """Lets the driver compile and tune. Returns the number of runs that fill a batch."""
    sample(trial, 1, timing.warm_up / 2, timing.pause)
    wait_for_compilers(spinning_threads)
    quickest = min(sample(trial, 1, timing.warm_up / 4, timing.pause))
    runs = 1 if timing.pause else min(1 + int(BATCH_SECONDS / quickest), MOST_RUNS_A_BATCH)
    if quickest < timing.warm_up:
        sample(trial, runs, timing.warm_up / 4, timing.pause)
    wait_for_compilers(spinning_threads)
    return runs


def sample(trial: Trial, runs: int, seconds: float, pause: float, least: int = 1) -> list[float]:
    """Times batches for so many seconds, or for up to ten times as long to get `least` samples."""
    start = time.perf_counter()
    samples = [time_batch(trial, runs, pause)]
    while time.perf_counter() - start < seconds * (10 if len(samples) < least else 1):
        samples.append(time_batch(trial, runs, pause))
    return samples


def time_batch(trial: Trial, most_runs: int, pause: float) -> float:
    """The seconds a run, on the host's clock, from the first enqueue to the end of clFinish."""
    runs = trial.prepare(most_runs)
    trial.device.finish()
    if pause:
        time.sleep(pause)
    start = time.perf_counter()
    trial.enqueue(runs)
    trial.device.finish()
    return (time.perf_counter() - start) / runs


def wait_for_compilers(spinning_threads: set[int]) -> None:
    deadline = time.perf_counter() + COMPILER_PATIENCE_SECONDS
    while running_threads() - spinning_threads and time.perf_counter() < deadline:
        pass


def running_threads() -> set[int]:
    """The other threads of this process that still want a processor after a short pause."""
    time.sleep(0.02)
    running = set()
    for task in Path("/proc/self/task").iterdir():
        with suppress(OSError):  # the thread has ended
            state = (task / "stat").read_text().rpartition(")")[2].split()[0]
            if state in ("R", "D"):
                running.add(int(task.name))
    return running - {threading.get_native_id()}
