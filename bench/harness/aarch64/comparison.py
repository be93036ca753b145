"""Runs each case twice under qemu, with our code and with LLVM's, and compares their costs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from harness.aarch64.script import ScriptBench
from harness.aarch64.trace import Cost, cost_of_trace
from harness.report import table
from harness.worker import CaseError
from harness.yardstick.workbench import Case

HEADER = ("Case", "Instructions", "Over LLVM's", "Cycles in loops", "Over LLVM's")
SETTINGS = {"ANYCL_DEVICES": "cpu", "ANYCL_JIT": "only", "ANYCL_THREADS": "1", "ANYCL_CACHE": "off"}


@dataclass(frozen=True)
class Tools:
    launcher: Path
    plugin: Path
    llvm: str  # what ends the names of LLVM's programs, such as "-15"
    listings: Path | None


def measure(tools: Tools, name: str, case: Case, with_llvm: bool) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        bench = ScriptBench(folder, "small")
        job = case.set_up(bench)
        emulator = ["qemu-aarch64", "-cpu", "cortex-a53", "-plugin", str(tools.plugin)]
        command = [*emulator, str(tools.launcher), *bench.command_line(job.launches)]
        environment = os.environ | SETTINGS | ({"BENCH_LLVM": tools.llvm} if with_llvm else {})
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise CaseError(f"{name}: {done.stderr.strip() or 'the launcher failed'}")
        if any(output.has_gaps() for output in bench.outputs) or not job.is_right():
            raise CaseError(f"{name}: wrong result")
        cost = cost_of_trace(folder, tools.llvm)
        if tools.listings:
            tools.listings.mkdir(parents=True, exist_ok=True)
            generator = "llvm" if with_llvm else "anycl"
            shutil.copy(folder / "loops.s", tools.listings / f"{name}.{generator}.s")
        return cost


def compare_generators(tools: Tools, cases: dict[str, Case], names: Sequence[str]) -> str:
    rows = []
    ratios = []
    for name in names:
        ours, theirs = (measure(tools, name, cases[name], with_llvm) for with_llvm in (False, True))
        instructions, cycles = ours.instructions / theirs.instructions, ours.cycles / theirs.cycles
        ratios.append((instructions, cycles))
        counts = f"{ours.instructions:,}", f"{ours.cycles:,.0f}"
        rows.append([name, counts[0], f"{instructions:.2f}", counts[1], f"{cycles:.2f}"])
    means = [f"**{geometric_mean(column):.2f}**" for column in zip(*ratios, strict=True)]
    return table(HEADER, [*rows, ["**Geometric mean**", "", means[0], "", means[1]]])
