"""A file of cases as a suite."""

import random
import runpy
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from harness.drivers import UsageError
from harness.opencl import Device
from harness.suite import KernelSuite
from harness.timing import Result, Trial
from harness.worker import CaseError
from harness.yardstick.workbench import Case, Workbench

OWN_CASES = ("textbook", "awkward", "reduction")


@cache
def load_cases(name: str) -> dict[str, Case]:
    path = Path(__file__).with_name(f"{name}.py") if name in OWN_CASES else Path(name)
    if not path.is_file():
        raise UsageError(f"'{name}' is neither a file nor one of {', '.join(OWN_CASES)}")
    cases = {k: v for k, v in runpy.run_path(str(path)).items() if isinstance(v, Case)}
    if not cases:
        raise UsageError(f"{path} has no function marked with @case")
    return cases


class CheckedTrial(Trial):
    def __init__(self, case: Case, bench: Workbench) -> None:
        self.job = case.set_up(bench)
        self.device = bench.device
        self.build_seconds = bench.build_seconds
        self.size = bench.size
        self.outputs = bench.outputs

    def prepare(self, runs: int) -> int:
        return runs

    def enqueue(self, runs: int) -> None:
        for _ in range(runs):
            for launch in self.job.launches:
                launch.enqueue()

    def clear_outputs(self) -> None:
        for output in self.outputs:
            output.clear()

    def result(self) -> Result:
        if any(output.has_gaps() for output in self.outputs) or not self.job.is_right():
            raise CaseError("wrong result")
        return ()


@dataclass(frozen=True)
class Yardstick(KernelSuite):
    cases: str  # one of OWN_CASES, or a file
    scale: str
    seed: int = field(default_factory=lambda: random.getrandbits(32))  # the same for every driver

    def names(self) -> list[str]:
        return list(load_cases(self.cases))

    def set_up(self, name: str, device: Device, scratch: Path) -> Trial:
        return CheckedTrial(load_cases(self.cases)[name], Workbench(device, self.scale, self.seed))
