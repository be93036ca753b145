"""A comparison as Markdown tables, as a summary, and as JSON."""

import json
import statistics
from collections.abc import Collection, Sequence

from harness.comparison import Comparison, cold_build_time
from harness.suite import Failure, Outcome, Verdict

LOSS = 0.9  # a speed-up below this is more than noise


def number(value: float) -> str:
    """Three significant digits, without an exponent."""
    exponent = int(f"{value:.2e}".partition("e")[2])
    return f"{value:,.{max(2 - exponent, 0)}f}"


def mean(values: Collection[float]) -> str:
    return number(statistics.geometric_mean(values)) if values else ""


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first column is text, and the others are numbers."""
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    lines.insert(1, "|---|" + "--:|" * (len(header) - 1))
    return "\n".join(lines)


def milliseconds(outcome: Outcome) -> str:
    return "failed" if isinstance(outcome, Failure) else number(1e3 * outcome.run)


def title(comparison: Comparison, name: str) -> str:
    for outcomes in comparison.outcomes.values():
        outcome = outcomes[name]
        if not isinstance(outcome, Failure) and outcome.size:
            return f"{name}, {outcome.size}"
    return name


def compared_labels(comparison: Comparison) -> list[str]:
    plan = comparison.plan
    return [subject.label for subject in plan.subjects] if plan.peers else []


def speedup_columns(comparison: Comparison) -> list[str]:
    labels = compared_labels(comparison)
    return ["Speed-up"] if len(labels) == 1 else [f"Speed-up, {label}" for label in labels]


def case_table(comparison: Comparison, timed: Sequence[str], last: list[list[str]]) -> str:
    """A row for each case: the times of the drivers in `timed`, and the subjects' speed-ups."""
    speedups = [comparison.speedups(label) for label in compared_labels(comparison)]
    rows = [
        [
            title(comparison, name),
            *(milliseconds(comparison.outcomes[label][name]) for label in timed),
            *(number(each[name]) if name in each else "" for each in speedups),
        ]
        for name in comparison.names
    ]
    if speedups:
        means = [f"**{mean(each.values())}**" if each else "" for each in speedups]
        rows.append(["**Geometric mean**", *[""] * len(timed), *means])
    return table(["Case", *timed, *speedup_columns(comparison)], rows + last)


def times(comparison: Comparison) -> str:
    """Every driver's milliseconds for each case, and the geometric mean of its cold builds."""
    cold = ["Cold build"]
    for label in comparison.devices:
        cold.append(mean([1e3 * each.cold_build for each in comparison.measured(label).values()]))
    for label in compared_labels(comparison):
        cold.append(mean(comparison.speedups(label, cold_build_time).values()))
    return case_table(comparison, list(comparison.devices), [cold])


def speedups(comparison: Comparison) -> str:
    return case_table(comparison, [], [])


def applications(comparison: Comparison) -> str:
    """The mean speed-up for each application, whose name begins those of its cases."""
    groups: dict[str, list[str]] = {}
    for name in comparison.names:
        groups.setdefault(name.partition("_")[0], []).append(name)
    groups["**All**"] = comparison.names
    ratios = [comparison.speedups(label) for label in compared_labels(comparison)]
    rows = [
        [
            group,
            str(len(names)),
            *(mean([each[name] for name in names if name in each]) for each in ratios),
        ]
        for group, names in groups.items()
    ]
    return table(["Application", "Launches", *speedup_columns(comparison)], rows)


def conditions(comparison: Comparison) -> str:
    """The devices and drivers that were measured, and how often."""
    labels: dict[str, list[str]] = {}
    for label, device in comparison.devices.items():
        units = "" if device.is_gpu else f", {device.compute_units} threads"
        text = f"`{device.name}`{units}, driver {device.driver_version}"
        labels.setdefault(text, []).append(label)
    lines = [f"- {', '.join(each)}: {text}." for text, each in labels.items()]
    repeats = comparison.plan.repeats
    lines.append(f"- Medians of {repeats} repeats." if repeats > 1 else "- Measured once.")
    return "\n".join(lines)


def summary(comparison: Comparison) -> str:
    """Every failure with its reason, and then a line for each subject."""
    lines = [
        f"{label} failed {name}: {outcome.reason[:300]}"
        for label, outcomes in comparison.outcomes.items()
        for name, outcome in outcomes.items()
        if isinstance(outcome, Failure)
    ]
    for label, verdicts in comparison.verdicts.items():
        found = list(verdicts.values())
        parts = [f"{found.count(Verdict.RIGHT)} of {len(comparison.names)} right"]
        for verdict in Verdict.UNORDERED, Verdict.UNJUDGED:
            if verdict in found:
                parts.append(f"{found.count(verdict)} {verdict.value}")
        if ratios := comparison.speedups(label):
            worst = min(ratios, key=ratios.__getitem__)
            parts.append(f"speed-up {mean(ratios.values())}")
            parts.append(f"{sum(ratio < LOSS for ratio in ratios.values())} below {LOSS}")
            parts.append(f"worst {number(ratios[worst])} on {worst}")
        lines.append(f"{label}: {', '.join(parts)}")
    return "\n".join(lines)


def as_json(comparison: Comparison) -> str:
    """Times are in seconds."""
    drivers = {}
    for label, outcomes in comparison.outcomes.items():
        cases: dict[str, dict[str, object]] = {
            name: {"failure": outcome.reason}
            if isinstance(outcome, Failure)
            else {"run": outcome.run, "cold_build": outcome.cold_build}
            for name, outcome in outcomes.items()
        }
        for name, verdict in comparison.verdicts.get(label, {}).items():
            cases[name]["verdict"] = verdict.value
        if label in compared_labels(comparison):
            for name, ratio in comparison.speedups(label).items():
                cases[name]["speedup"] = ratio
        drivers[label] = {"device": vars(comparison.devices[label]), "cases": cases}
    return json.dumps(drivers, indent=1) + "\n"
