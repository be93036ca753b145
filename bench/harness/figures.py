"""The comparisons behind every table of README.md and docs/performance.md.

A table is written to NAME.md, and stands in a document between <!-- NAME --> and <!-- end -->.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness import report
from harness.comparison import Comparison, Plan, compare, identify
from harness.drivers import Driver, UsageError, built, system_drivers
from harness.fieldwork.record import Recorder
from harness.fieldwork.recordings import RecordingSet
from harness.fieldwork.replay import Fieldwork
from harness.solver import Solver
from harness.suite import select
from harness.timing import Timing
from harness.worker import CaseError, describe
from harness.yardstick.suite import Yardstick

ROOT = Path(__file__).resolve().parents[2]
DOCUMENTS = (ROOT / "README.md", ROOT / "docs/performance.md")

# An H100 lowers its clocks after 4 s of such work, so the warm-up is longer than that.
BURSTS = Timing(warm_up=5, sampling=1, pause=0.1)
BURSTY_CASES = ("saxpy", "matmul_tiled", "nbody")
POISSON_SIDE = "100"


@dataclass(frozen=True)
class Figure:
    name: str
    plan: Plan
    table: Callable[[Comparison], str] = report.times
    guise: str = ""  # of the recordings that it needs

    def tables(self, comparison: Comparison) -> dict[str, str]:
        tables = {self.name: f"{self.table(comparison)}\n\n{report.conditions(comparison)}"}
        if self.guise and self.plan.peers:
            tables[f"{self.guise}-applications"] = report.applications(comparison)
        return tables


def cpu_figures(build: Path, peers: list[Driver]) -> Iterator[Figure]:
    anycl = Driver("AnyCL", build / "anycl.icd", "cpu")
    textbook = Yardstick("textbook", "cpu")
    fieldwork = Fieldwork(RecordingSet.default("cpu"))
    solver = Solver(built(build, "bench_solver"), [POISSON_SIDE], 1e-8)
    one_thread = anycl.variant("one thread", ANYCL_THREADS="1")

    yield Figure("cpu-fieldwork", Plan(fieldwork, [anycl], peers), guise="cpu")
    yield Figure("cpu-textbook", Plan(textbook, [anycl], peers))
    yield Figure("cpu-threads", Plan(textbook, [anycl], [one_thread]), report.speedups)
    yield Figure("cpu-reduction", Plan(Yardstick("reduction", "cpu"), [anycl]))
    yield Figure("cpu-solver", Plan(solver, [anycl], peers))


def gpu_figures(build: Path, devices: Sequence[str], peers: list[Driver]) -> Iterator[Figure]:
    ours = [Driver(device, build / "anycl.icd", device) for device in devices]
    textbook = Yardstick("textbook", "gpu")
    fieldwork = Fieldwork(RecordingSet.default("gpu"))
    solver = Solver(built(build, "bench_solver"), [POISSON_SIDE], 1e-8)
    held = Plan(textbook, ours, peers, clock_holder=peers[0] if peers else None)

    yield Figure("gpu-fieldwork", replace(held, suite=fieldwork), guise="gpu")
    yield Figure("gpu-textbook", held)
    yield Figure("gpu-bursts", Plan(textbook, ours, peers, BURSTY_CASES, BURSTS))
    yield Figure("gpu-reduction", replace(held, suite=Yardstick("reduction", "gpu"), peers=[]))
    yield Figure("gpu-solver", replace(held, suite=solver))


def hardware_devices(build: Path) -> list[str]:
    """By default, AnyCL offers a GPU first only if it is hardware, and through its best API."""
    best = identify(Driver("AnyCL", build / "anycl.icd")).name
    kind, _, gpu = best.partition(" ")
    if kind != "vulkan":
        return [kind] if kind == "gles3" else []
    try:
        has_gles3 = gpu in describe(Driver("gles3", build / "anycl.icd", "gles3")).name
    except CaseError:
        has_gles3 = False
    return ["vulkan", "gles3"] if has_gles3 else ["vulkan"]


def peers_by_kind(given: Sequence[Driver]) -> dict[bool, list[Driver]]:
    """By whether they drive a GPU. The system's drivers stand in for a kind that is not given."""
    chosen: dict[bool, list[Driver]] = {False: [], True: []}
    installed: dict[bool, list[Driver]] = {False: [], True: []}
    for driver in given:
        chosen[identify(driver).is_gpu].append(driver)
    for driver in system_drivers():
        try:
            device = describe(driver)
        except CaseError:  # a driver is often installed where its hardware is not
            continue
        if "AnyCL" not in device.platform:
            installed[device.is_gpu].append(driver)
    return {is_gpu: chosen[is_gpu] or installed[is_gpu] for is_gpu in chosen}


def figures_here(build: Path, given_peers: Sequence[Driver]) -> list[Figure]:
    peers = peers_by_kind(given_peers)
    figures = list(cpu_figures(build, peers[False]))
    if devices := hardware_devices(build):
        figures += gpu_figures(build, devices, peers[True])
    else:
        print("AnyCL finds no hardware GPU here, so only `cpu` is measured.", file=sys.stderr)
    return figures


def make_figures(
    build: Path, peers: Sequence[Driver], only: Sequence[str], repeats: int, folder: Path
) -> bool:
    """Returns whether every application was recorded, and every result was right."""
    figures = {figure.name: figure for figure in figures_here(build, peers)}
    folder.mkdir(parents=True, exist_ok=True)
    is_right = True
    for name in select(list(figures), only):
        figure = figures[name]
        print(f"## {name}\n", flush=True)
        if figure.guise:
            driver = Driver("AnyCL", build / "anycl.icd", "cpu")
            recorder = Recorder(driver, figure.guise, RecordingSet.default(figure.guise), build)
            is_right &= recorder.record(recorder.missing())
            if not recorder.recordings.names():
                continue
        comparison = compare(replace(figure.plan, repeats=repeats))
        for table_name, table in figure.tables(comparison).items():
            (folder / f"{table_name}.md").write_text(table + "\n", encoding="utf-8")
            print(f"{table}\n")
        (folder / f"{name}.json").write_text(report.as_json(comparison), encoding="utf-8")
        print(f"{report.summary(comparison)}\n", flush=True)
        is_right &= comparison.is_right()
    return is_right


def paste(table: Path, documents: Sequence[Path] = DOCUMENTS) -> None:
    """Replaces the table of this name in whichever document has it."""
    place = re.compile(rf"(<!-- {re.escape(table.stem)} -->\n).*?(<!-- end -->)", re.DOTALL)
    for document in documents:
        text = document.read_text(encoding="utf-8")
        if match := place.search(text):
            pasted = f"\n{table.read_text(encoding='utf-8')}\n"
            text = text[: match.end(1)] + pasted + text[match.start(2) :]
            document.write_text(text, encoding="utf-8")
            return
    raise UsageError(f"no document has a place marked <!-- {table.stem} -->")
