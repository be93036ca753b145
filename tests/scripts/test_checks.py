"""The checks of `make lint` must fail on what they look for, and only on that."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"


class CheckTest(unittest.TestCase):
    script = ""

    def faults(self, files):
        with tempfile.TemporaryDirectory() as root:
            for name, text in files.items():
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_text(text)
            command = [sys.executable, SCRIPTS / self.script, root]
            done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(done.stderr, "")
        self.assertEqual(done.returncode, 1 if done.stdout else 0)
        return done.stdout.splitlines()


class Includes(CheckTest):
    script = "check_includes.py"

    def test_downwards(self):
        files = {
            "src/api/a.c": '#include "support/a.h"\n#include "a.h"\n#include <stdio.h>',
            "src/api/a.h": '#include "devices/gl/gles3/a.h"\n#include "generated.inc"',
            "src/devices/gl/gles3/a.h": '#include "devices/gpu/a.h"',
            "src/devices/gpu/a.h": "",
            "src/support/a.h": "",
        }
        self.assertEqual(self.faults(files), [])

    def test_upwards_and_sideways(self):
        for source, spelling, header in [
            ("src/support/a.c", '"runtime/b.h"', "src/runtime/b.h"),
            ("src/support/a.h", '"../runtime/b.h"', "src/runtime/b.h"),
            ("src/support/a.c", "<runtime/b.h>", "src/runtime/b.h"),
            ("src/compiler/analysis/a.c", '"compiler/passes/b.h"', "src/compiler/passes/b.h"),
            ("src/compiler/codegen/a.c", '"compiler/simd/b.h"', "src/compiler/simd/b.h"),
            ("src/compiler/passes/x/a.c", '"compiler/compile.h"', "src/compiler/compile.h"),
            ("src/runtime/a.c", '"compiler/simd/b.h"', "src/compiler/simd/b.h"),
            ("src/devices/gpu/a.c", '"devices/gl/b.h"', "src/devices/gl/b.h"),
            ("src/devices/gl/gles2/a.c", '"../gles3/b.h"', "src/devices/gl/gles3/b.h"),
            ("src/tools/probe/a.c", '"devices/gl/b.h"', "src/devices/gl/b.h"),
            ("src/solver/a.c", '"runtime/b.h"', "src/runtime/b.h"),
            ("examples/a.c", '"support/b.h"', "src/support/b.h"),
        ]:
            with self.subTest(source=source, spelling=spelling):
                [fault] = self.faults({source: f"\n#  include {spelling}\n", header: ""})
                self.assertRegex(fault, f"^{source}:2: .* may not include {header}$")

    def test_new_folder_needs_a_layer(self):
        [fault] = self.faults({"src/devices/new/a.c": ""})
        self.assertIn("is in no layer", fault)


class Links(CheckTest):
    script = "check_links.py"

    def test_sound_links(self):
        files = {
            "README.md": "# Top\n[a](docs/a.md#the-cpu-device-1) [b](#top) [c](https://a.invalid)",
            "docs/a.md": "## The `cpu` device\n## The `cpu` device\n`f[i](x)`\n```\ng[i](x)\n```",
        }
        self.assertEqual(self.faults(files), [])

    def test_broken_links(self):
        files = {"docs/a.md": "[`a`](b.md)\n![b](a.md#comment)\n[c]: c.md\n```\n# comment\n```"}
        expected = [
            "docs/a.md:1: b.md: no such file",
            "docs/a.md:2: a.md#comment: no such heading",
            "docs/a.md:3: c.md: no such file",
        ]
        self.assertEqual(self.faults(files), expected)


if __name__ == "__main__":
    unittest.main()
