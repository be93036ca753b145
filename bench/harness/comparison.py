"""Runs a suite on several drivers, and judges their results."""

import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from harness.drivers import Driver, UsageError
from harness.opencl import Description
from harness.suite import Failure, Outcome, Suite, Verdict, select
from harness.timing import Measurement, Timing
from harness.worker import CaseError, describe, open_context

Quantity = Callable[[Measurement], float]


def run_time(measurement: Measurement) -> float:
    return measurement.run


def cold_build_time(measurement: Measurement) -> float:
    return measurement.cold_build


@dataclass(frozen=True)
class Plan:
    """Each subject is compared with the best of the peers, case by case."""

    suite: Suite
    subjects: Sequence[Driver]
    peers: Sequence[Driver] = ()
    only: Sequence[str] = ()  # the beginnings of cases' names
    timing: Timing = field(default_factory=Timing)
    repeats: int = 1
    clock_holder: Driver | None = None  # its open context keeps a GPU's clocks up for all drivers


@dataclass(frozen=True)
class Comparison:
    """The dictionaries go by a driver's label, and then by a case's name."""

    plan: Plan
    names: list[str]
    devices: dict[str, Description]
    outcomes: dict[str, dict[str, Outcome]]
    verdicts: dict[str, dict[str, Verdict]] = field(default_factory=dict)

    def measured(self, label: str) -> dict[str, Measurement]:
        outcomes = self.outcomes[label].items()
        return {name: outcome for name, outcome in outcomes if isinstance(outcome, Measurement)}

    def of_peers(self, name: str) -> list[Measurement]:
        outcomes = (self.outcomes[peer.label][name] for peer in self.plan.peers)
        return [outcome for outcome in outcomes if isinstance(outcome, Measurement)]

    def speedups(self, label: str, quantity: Quantity = run_time) -> dict[str, float]:
        return {
            name: min(map(quantity, peers)) / quantity(ours)
            for name, ours in self.measured(label).items()
            if (peers := self.of_peers(name))
        }

    def is_right(self) -> bool:
        subjects = self.plan.subjects
        return all(len(self.measured(subject.label)) == len(self.names) for subject in subjects)


def compare(plan: Plan) -> Comparison:
    names = select(plan.suite.names(), plan.only)
    drivers = [*plan.subjects, *plan.peers]
    devices = {driver.label: identify(driver) for driver in drivers}
    if len(devices) < len(drivers):
        raise UsageError("two drivers have the same label; name each as LABEL=ICD")

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if plan.clock_holder:
            stack.enter_context(open_context(plan.clock_holder))
        repeats: dict[str, dict[str, list[Outcome]]] = {label: {} for label in devices}
        # The drivers take turns, so that a change in the machine's speed meets them all.
        for driver in drivers * plan.repeats:
            print(f"{driver.label}:", end="", file=sys.stderr, flush=True)
            for name, outcome in plan.suite.run(driver, names, plan.timing, scratch):
                repeats[driver.label].setdefault(name, []).append(outcome)
                print(f" {name}", end="", file=sys.stderr, flush=True)
            print(file=sys.stderr)
        outcomes = {
            label: {name: combine(each) for name, each in cases.items()}
            for label, cases in repeats.items()
        }
        comparison = Comparison(plan, names, devices, outcomes)
        for subject in plan.subjects:
            judge(comparison, subject.label)
    return comparison


def identify(driver: Driver) -> Description:
    try:
        return describe(driver)
    except CaseError as error:
        raise UsageError(f"{driver.label}: {error}") from None


def combine(repeats: list[Outcome]) -> Outcome:
    """The medians of a case's repeats. It has failed if any of them has."""
    measurements = []
    for outcome in repeats:
        if isinstance(outcome, Failure):
            return outcome
        measurements.append(outcome)
    return Measurement(
        run=statistics.median(map(run_time, measurements)),
        cold_build=statistics.median(map(cold_build_time, measurements)),
        size=measurements[0].size,
        results=tuple(result for each in measurements for result in each.results),
    )


def judge(comparison: Comparison, label: str) -> None:
    """A wrong result loses its time, so that it counts in no speed-up."""
    verdicts = comparison.verdicts.setdefault(label, {})
    for name, ours in comparison.measured(label).items():
        verdict = comparison.plan.suite.judge(name, ours, comparison.of_peers(name))
        if isinstance(verdict, Failure):
            comparison.outcomes[label][name] = verdict
        else:
            verdicts[name] = verdict
