"""AnyCL's sparse solver on any driver. The program bench_solver runs and checks the solves."""

import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.drivers import Driver
from harness.suite import Failure, Outcome, Suite
from harness.timing import Timing, summarise


@dataclass(frozen=True)
class Solver(Suite):
    program: Path
    systems: Sequence[str]  # Matrix Market files, or the sides of cubes for Poisson's problem
    tolerance: float

    def by_name(self) -> dict[str, str]:
        return {
            f"Poisson, {system}³" if system.isdigit() else Path(system).stem: system
            for system in self.systems
        }

    def names(self) -> list[str]:
        return list(self.by_name())

    def run(
        self, driver: Driver, names: Sequence[str], timing: Timing, scratch: Path
    ) -> Iterator[tuple[str, Outcome]]:
        for name in names:
            yield name, self.solve(driver, self.by_name()[name], timing)

    def solve(self, driver: Driver, system: str, timing: Timing) -> Outcome:
        command = [str(self.program), system, str(self.tolerance)]
        with tempfile.TemporaryDirectory() as cache:
            environment = driver.environment(Path(cache))
            try:
                done = subprocess.run(
                    command, env=environment, capture_output=True, text=True, timeout=timing.timeout
                )
            except subprocess.TimeoutExpired:
                return Failure(f"took more than {timing.timeout:g} s")
        lines = done.stdout.splitlines()
        if done.returncode:
            return Failure(done.stderr.strip() or " ".join(lines[-2:]) or "the program failed")
        if driver.device.lower() not in lines[-1].lower():
            return Failure(f"'{driver.device}' is not the driver's first device")
        times = re.findall(r"^(?:set-up|solve): (\S+) s$", done.stdout, re.MULTILINE)
        set_up, first, *others = map(float, times)
        return summarise(set_up, first, others)
