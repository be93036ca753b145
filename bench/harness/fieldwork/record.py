"""Runs applications under the recorder, and keeps the launches that take most of their time."""

import os
import runpy
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.drivers import Driver, UsageError, built
from harness.fieldwork.extract import Extraction
from harness.fieldwork.recordings import Recording, RecordingSet
from harness.fieldwork.workload import Workload
from harness.worker import CaseError, Worker

GUISES = ("cpu", "gpu")
APPLICATIONS = Path(__file__).with_name("applications.py")
TIMEOUT_SECONDS = 600


def load_workloads(path: Path) -> dict[str, Workload]:
    if not path.is_file():
        raise UsageError(f"{path} is not a file")
    return {k: v for k, v in runpy.run_path(str(path)).items() if isinstance(v, Workload)}


def run_workload(path: Path, name: str, folder: Path) -> None:
    os.chdir(folder)
    load_workloads(path)[name].run()


@dataclass(frozen=True)
class Recorder:
    driver: Driver
    guise: str
    recordings: RecordingSet
    build: Path
    workloads: Path = APPLICATIONS

    def names(self) -> list[str]:
        return list(load_workloads(self.workloads))

    def missing(self) -> list[str]:
        return [name for name in self.names() if not self.recordings.names_of(name)]

    def record(self, names: list[str]) -> bool:
        """Returns whether every workload was recorded."""
        is_complete = True
        for workload in names:
            try:
                for name, recording in self.record_one(workload).items():
                    print(f"{name}: {recording.share:.0%} of the workload's time", file=sys.stderr)
            except CaseError as error:
                print(f"{workload} was not recorded: {error}", file=sys.stderr)
                is_complete = False
        return is_complete

    def record_one(self, name: str) -> dict[str, Recording]:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            plain = self.driver.environment(folder / "cache")
            # The application's own caches must be empty, since a cached binary hides its source.
            homes = ("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
            layered = plain | dict.fromkeys(homes, temporary)
            layered["OPENCL_LAYERS"] = str(built(self.build, "bench_recorder.so"))
            layered["FIELDWORK_FOLDER"] = temporary
            layered["FIELDWORK_GUISE"] = self.guise
            with closing(Worker(layered)) as worker:
                run = partial(run_workload, self.workloads.absolute(), name, folder)
                worker.call(run, TIMEOUT_SECONDS)

            extraction = Extraction(name, folder, self.recordings, self.driver.device)
            count = load_workloads(self.workloads)[name].keep
            with closing(Worker(plain)) as worker:
                return worker.call(partial(extraction.keep_heaviest, count), TIMEOUT_SECONDS)
