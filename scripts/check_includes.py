#!/usr/bin/env python3
"""Fails on an #include that points the wrong way. Usage: check_includes.py [ROOT]"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each layer, with the layers directly below it. A file may include its own layer, and any that can
# be reached downwards from there. It belongs to the nearest folder above it that is named here,
# unless it is named itself, without its suffix.
LAYERS: dict[str, list[str]] = {
    "include": [],
    "src/support": ["include"],
    # The compiler
    "src/compiler/ir": ["src/support"],
    "src/compiler": ["src/compiler/ir"],  # what the compiler and the devices agree on
    "src/compiler/ir/format": ["src/compiler/ir"],
    "src/compiler/builtins": ["src/compiler"],
    "src/compiler/front": ["src/compiler/builtins"],
    "src/compiler/front/spirv": ["src/compiler/front"],
    "src/compiler/compile": ["src/compiler/front/spirv"],
    "src/compiler/analysis": ["src/compiler"],
    # A pass may replace an op by a function of the built-in library; see front/routines.h.
    "src/compiler/passes": ["src/compiler/analysis", "src/compiler/front"],
    "src/compiler/codegen": ["src/compiler"],
    "src/compiler/codegen/llvm": ["src/compiler/codegen"],
    "src/compiler/codegen/machine": ["src/compiler/codegen"],
    "src/compiler/codegen/x86_64": ["src/compiler/codegen/machine"],
    "src/compiler/codegen/aarch64": ["src/compiler/codegen/machine"],
    "src/compiler/simd": ["src/compiler/passes", "src/compiler/codegen"],
    "src/compiler/shader": ["src/compiler/passes"],
    "src/compiler/shader/glsl": ["src/compiler/shader"],
    "src/compiler/shader/spirv": ["src/compiler/shader"],
    "src/compiler/fragment": ["src/compiler/shader"],  # both lower pointers to bindings
    # The driver
    "src/runtime": ["src/compiler/compile", "src/compiler/passes", "src/compiler/ir/format"],
    "src/devices/cpu/interpreter": ["src/runtime"],
    "src/devices/cpu/native": [
        "src/runtime",
        "src/compiler/simd",
        "src/compiler/codegen/aarch64",
        "src/compiler/codegen/llvm",
        "src/compiler/codegen/x86_64",
    ],
    "src/devices/cpu": ["src/devices/cpu/interpreter", "src/devices/cpu/native"],
    "src/devices/gpu": ["src/runtime", "src/compiler/shader"],
    "src/devices/gl": ["src/devices/gpu"],
    "src/devices/gl/gles3": ["src/devices/gl", "src/compiler/shader/glsl"],
    "src/devices/gl/gles2": ["src/devices/gl", "src/compiler/fragment"],
    "src/devices/vulkan": ["src/devices/gpu", "src/compiler/shader/spirv"],
    "src/api": [
        "src/devices/cpu",
        "src/devices/gl/gles3",
        "src/devices/gl/gles2",
        "src/devices/vulkan",
    ],
    "src/emulator/profile": ["src/support"],
    "src/emulator": ["src/api", "src/emulator/profile"],
    # Ordinary OpenCL clients, which must run on any driver
    "src/solver": ["src/support"],
    "src/tools/probe": ["src/emulator/profile"],
    "examples": ["include"],
    "bench/layers": [],
    # Programs that may look inside the driver
    "src/tools/command": ["src/emulator", "src/solver", "src/tools/probe"],
    "bench": ["src/tools/command", "examples"],
}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
SUFFIXES = {".c", ".h", ".def"}


def layer_of(path: Path) -> str | None:
    candidates = (candidate.as_posix() for candidate in (path.with_suffix(""), *path.parents))
    return next((candidate for candidate in candidates if candidate in LAYERS), None)


def visible_from(layer: str) -> set[str]:
    return {layer}.union(*map(visible_from, LAYERS[layer]))


def resolve(root: Path, source: Path, name: str) -> Path | None:
    """The project's file that an include names. System and generated headers have none."""
    for folder in source.parent, "src", "include", "examples":
        path = Path(os.path.normpath(Path(folder, name)))
        if (root / path).is_file():
            return path
    return None


def faults_in(root: Path, source: Path) -> Iterator[str]:
    layer = layer_of(source)
    if layer is None:
        yield f"{source}: is in no layer; give its folder one in scripts/check_includes.py"
        return
    visible = visible_from(layer)
    lines = (root / source).read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines, 1):
        match = INCLUDE.match(line)
        header = resolve(root, source, match[1]) if match else None
        if header and layer_of(header) not in visible:
            yield f"{source}:{number}: {layer} may not include {header}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    sources = [
        path.relative_to(root)
        for folder in sorted({Path(layer).parts[0] for layer in LAYERS})
        for path in sorted((root / folder).rglob("*"))
        if path.suffix in SUFFIXES
    ]
    faults = [fault for source in sources for fault in faults_in(root, source)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
