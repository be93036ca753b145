"""How a driver is named, and the environment in which a process sees that driver alone."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

SYNTAX = """\
A DRIVER is [LABEL=]ICD[:DEVICE][,OPTION...]. ICD is an .icd file, a folder of them, or the library
itself, and DEVICE is part of a device's name. An OPTION is VARIABLE=VALUE."""

ANYCL_DEVICES = ("cpu", "vulkan", "gles3", "gles2")
PATTERN = re.compile(r"(?:(?P<label>[^=:,/]+)=)?(?P<icd>[^:]+)(?::(?P<device>.*))?")


class UsageError(Exception):
    """The request cannot be met, for the reason given."""


@dataclass(frozen=True)
class Driver:
    label: str
    icd: Path
    device: str = ""
    variables: dict[str, str] = field(default_factory=dict)

    def variant(self, label: str, **variables: str) -> "Driver":
        return replace(self, label=label, variables=self.variables | variables)

    def environment(self, cache: Path) -> dict[str, str]:
        """Every driver's cache of kernels is kept in `cache`, or turned off."""
        environment = dict(
            os.environ,
            OCL_ICD_VENDORS=str(self.vendors_folder(cache)),
            XDG_CACHE_HOME=str(cache),
            ANYCL_CACHE=str(cache / "anycl"),
            POCL_CACHE_DIR=str(cache / "pocl"),
            CUDA_CACHE_DISABLE="1",
            __GL_SHADER_DISK_CACHE="0",
            ANYCL_FALLBACK="off",  # a GPU's time must not be the CPU's
            OPENBLAS_NUM_THREADS="1",  # NumPy's idle threads would spin beside the driver's
        )
        environment.pop("OCL_ICD_FILENAMES", None)
        if self.device in ANYCL_DEVICES:  # otherwise a software renderer is not offered
            environment["ANYCL_DEVICES"] = self.device
        if library := self.own_cxx_library():
            environment["LD_PRELOAD"] = f"{library} {os.environ.get('LD_PRELOAD', '')}".strip()
        return environment | self.variables

    def vendors_folder(self, cache: Path) -> Path:
        """Only a folder of .icd files is understood by both ocl-icd and Khronos' loader."""
        if self.icd.is_dir():
            return self.icd
        folder = cache / "vendors"
        folder.mkdir(parents=True, exist_ok=True)
        library = self.icd.read_text() if self.icd.suffix == ".icd" else f"{self.icd}\n"
        (folder / "driver.icd").write_text(library)
        return folder

    def own_cxx_library(self) -> Path | None:
        """A driver from conda needs a newer C++ library than NumPy would load first."""
        for prefix in self.icd.parents:
            library = prefix / "lib/libstdc++.so.6"
            if (prefix / "conda-meta").is_dir() and library.exists():
                return library
        return None


def built(build: Path, name: str) -> Path:
    """A program or library of the benchmarks, in the build folder."""
    path = (build / "bench" / name).absolute()
    if not path.exists():
        raise UsageError(f"{path} is missing: cmake --build {build} --target bench_programs")
    return path


def parse_driver(text: str) -> Driver:
    head, *options = text.split(",")
    match = PATTERN.fullmatch(head)
    if not match:
        raise UsageError(f"'{text}' names no driver. {SYNTAX}")
    icd = Path(match["icd"]).expanduser().absolute()
    if not icd.exists():
        raise UsageError(f"{icd} does not exist")
    driver = Driver(match["label"] or default_label(icd), icd, match["device"] or "")
    for option in options:
        name, equals, value = option.partition("=")
        if not name or not equals:
            raise UsageError(f"'{option}' is not VARIABLE=VALUE")
        driver = driver.variant(driver.label, **{name: value})
    return driver


def default_label(icd: Path) -> str:
    """Folders are all called `vendors`, so one is named after the first driver in it."""
    return min(icd.glob("*.icd"), default=icd).stem


def system_drivers() -> list[Driver]:
    return [Driver(icd.stem, icd) for icd in sorted(Path("/etc/OpenCL/vendors").glob("*.icd"))]
