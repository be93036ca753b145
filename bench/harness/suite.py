"""What a list of cases must offer to be compared across drivers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from pathlib import Path

from harness.drivers import Driver, UsageError
from harness.opencl import Device, open_device
from harness.timing import Measurement, Timing, Trial, measure, running_threads
from harness.worker import CaseError, worker_for


@dataclass(frozen=True)
class Failure:
    reason: str


Outcome = Measurement | Failure


class Verdict(Enum):
    RIGHT = "right"
    UNORDERED = "unordered"  # the result depends on the order in which work-items run
    UNJUDGED = "unjudged"  # no peer gave a result to compare with


class Suite(ABC):
    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def run(
        self, driver: Driver, names: Sequence[str], timing: Timing, scratch: Path
    ) -> Iterator[tuple[str, Outcome]]:
        """Measures the cases. Their results may lie in `scratch` until they have been judged."""

    def judge(self, name: str, ours: Measurement, peers: list[Measurement]) -> Verdict | Failure:
        """For a suite whose cases cannot check themselves as they run."""
        return Verdict.RIGHT


class KernelSuite(Suite):
    """A suite that the harness launches itself. It is pickled, and sent to a worker."""

    @abstractmethod
    def set_up(self, name: str, device: Device, scratch: Path) -> Trial: ...

    def run(
        self, driver: Driver, names: Sequence[str], timing: Timing, scratch: Path
    ) -> Iterator[tuple[str, Outcome]]:
        remaining = list(names)
        while remaining:
            with worker_for(driver) as worker:
                while remaining:
                    name = remaining.pop(0)
                    job = partial(self.measure_here, name, driver.device, timing, scratch)
                    try:
                        yield name, worker.call(job, timing.timeout)
                    except CaseError as error:
                        yield name, Failure(str(error))
                        break  # a fresh worker takes the rest

    def measure_here(self, name: str, wanted: str, timing: Timing, scratch: Path) -> Measurement:
        device = open_device(wanted)
        spinning_threads = running_threads() if timing.sampling else set()
        with device.scope():
            return measure(self.set_up(name, device, scratch), timing, spinning_threads)


def select(names: Sequence[str], beginnings: Sequence[str]) -> list[str]:
    """The names that start with any of the beginnings, or all if there are none."""
    for beginning in beginnings:
        if not any(name.startswith(beginning) for name in names):
            raise UsageError(f"no name begins with '{beginning}'; there are {', '.join(names)}")
    return [name for name in names if not beginnings or name.startswith(tuple(beginnings))]
