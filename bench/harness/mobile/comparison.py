"""Captures the shader of each case's first launch on llvmpipe, and has Mesa's drivers for mobile
GPUs compile it beside a hand-written one. They run on drm-shim, and so execute nothing.
"""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from ctypes import c_void_p
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.drivers import Driver
from harness.opencl import open_device
from harness.report import table
from harness.worker import CaseError, worker_for
from harness.yardstick.suite import CheckedTrial, load_cases
from harness.yardstick.workbench import Workbench

BY_HAND = Path(__file__).resolve().parents[2] / "mobile"
CAPTURE_SECONDS = 120
# The hand-written shader takes the GPU's own approximations.
OPTIONS = {"black_scholes": "-cl-fast-relaxed-math"}
EXTENSIONS = "MESA_EXTENSION_OVERRIDE"
COMPILER_SETTINGS = {"MESA_SHADER_CACHE_DISABLE": "true", "GALLIUM_THREAD": "0"}


@dataclass(frozen=True)
class Gpu:
    title: str
    guise: dict[str, str]  # makes llvmpipe offer the language that this GPU's driver does
    shim: dict[str, str]  # selects the driver, and has it report on each shader
    hides_resets: bool = False  # Mesa's driver cannot report one, so groups must count themselves

    def guises(self) -> dict[str, dict[str, str]]:
        """By the title of a column."""
        if not self.hides_resets:
            return {self.title: self.guise}
        hidden = f"{self.guise.get(EXTENSIONS, '')} -GL_KHR_robustness -GL_EXT_robustness"
        return {self.title: self.guise, f"{self.title}, counted": self.guise | {EXTENSIONS: hidden}}


GPUS = {
    "v3d": Gpu(
        "V3D 4.2",
        {
            "force_gl_renderer": "V3D",
            "MESA_GLES_VERSION_OVERRIDE": "3.1",
            EXTENSIONS: "-GL_EXT_gpu_shader5",
        },
        {"LD_PRELOAD": "libv3d_noop_drm_shim.so", "V3D_DEBUG": "precompile"},
        hides_resets=True,
    ),
    "mali-g52": Gpu(
        "Mali-G52",
        {"force_gl_renderer": "Mali-G52 (Panfrost)", "MESA_GLES_VERSION_OVERRIDE": "3.1"},
        {"LD_PRELOAD": "libpanfrost_noop_drm_shim.so", "PAN_GPU_ID": "7212"},
        hides_resets=True,
    ),
    "adreno-630": Gpu(
        "Adreno 630",
        {"force_gl_renderer": "FD630"},
        {
            "LD_PRELOAD": "libfreedreno_noop_drm_shim.so",
            "FD_GPU_ID": "630",
            "FD_MESA_DEBUG": "shaderdb,serialc",
        },
    ),
}


@dataclass(frozen=True)
class Statistics:
    instructions: int
    occupancy: int  # threads or waves, in the driver's own unit
    spills: bool


class OptionedBench(Workbench):
    options = ""

    def build(self, source: str, options: str = "") -> c_void_p:
        return super().build(source, f"{options} {self.options}")


def case_names() -> list[str]:
    return [name for name in load_cases("textbook") if (BY_HAND / f"{name}.comp").exists()]


def run_case(name: str, inbox: Path) -> str:
    """In the worker. Returns the last shader that Mesa has captured."""
    device = open_device("gles3")
    with device.scope():
        bench = OptionedBench(device, "small", seed=1)
        bench.options = OPTIONS.get(name, "")
        trial = CheckedTrial(load_cases("textbook")[name], bench)
        trial.enqueue(1)
        trial.result()
    newest = max(inbox.iterdir(), key=lambda path: path.stat().st_mtime_ns)
    return newest.read_text(encoding="utf-8").partition("[compute shader]\n")[2]


def capture(build: Path, guise: dict[str, str], names: Sequence[str], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{name}.comp" for name in names]
    with tempfile.TemporaryDirectory() as inbox:
        settings = COMPILER_SETTINGS | guise | {"MESA_SHADER_CAPTURE_PATH": inbox}
        with worker_for(Driver("AnyCL", build / "anycl.icd", "gles3", settings)) as worker:
            for name, path in zip(names, paths, strict=True):
                text = worker.call(partial(run_case, name, Path(inbox)), CAPTURE_SECONDS)
                path.write_text(text, encoding="utf-8")
    return paths


def read_statistics(line: str) -> Statistics:
    def number(pattern: str) -> int:
        found = re.search(pattern, line)
        if not found:
            raise CaseError(f"these statistics are not understood: {line}")
        return int(found[1])

    spills = number(r"(\d+)(?::\d+ spills| stp)") > 0
    return Statistics(number(r"(\d+) inst"), number(r"(\d+) (?:threads|waves)"), spills)


def compile_shaders(name: str, wrapper: str, paths: Sequence[Path]) -> list[Statistics]:
    """A wrapper loads the shim itself, since it may be a library for another processor."""
    shim = {k: v for k, v in GPUS[name].shim.items() if not (wrapper and k == "LD_PRELOAD")}
    script = Path(__file__).with_name("compile_shaders.py")
    command = [*shlex.split(wrapper.replace("{}", name)), "python3", *map(str, [script, *paths])]
    environment = os.environ | COMPILER_SETTINGS | shim
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    lines = [line for line in done.stdout.splitlines() if line.startswith("statistics: ")]
    if len(lines) != len(paths):
        raise CaseError(f"{name}: {done.stderr.strip() or 'the compiler failed'}")
    return [read_statistics(line) for line in lines]


def cell(ours: Statistics, theirs: Statistics) -> str:
    ratio = ours.instructions / theirs.instructions
    text = f"{ours.instructions} / {theirs.instructions} = {ratio:.2f}"
    if ours.occupancy < theirs.occupancy:
        text += f", occupancy {ours.occupancy} / {theirs.occupancy}"
    return f"{text}, spills" if ours.spills else text


def compare_shaders(
    build: Path, gpus: Sequence[str], names: Sequence[str], wrapper: str, kept: Path | None
) -> str:
    columns = {}
    for gpu in gpus:
        guises = GPUS[gpu].guises()
        paths = [BY_HAND / f"{name}.comp" for name in names]
        with tempfile.TemporaryDirectory() as scratch:
            for title, guise in guises.items():
                folder = (kept or Path(scratch)) / re.sub(r"\W+", "-", title.lower())
                paths += capture(build.absolute(), guise, names, folder)
            found = compile_shaders(gpu, wrapper, paths)
        for number, title in enumerate(guises, 1):
            columns[title] = list(map(cell, found[number * len(names) :], found[: len(names)]))
    return table(["Case", *columns], list(zip(names, *columns.values(), strict=True)))
