"""The benchmark harness must catch wrong results, and do its sums right. No time is judged."""

import io
import json
import os
import shutil
import tarfile
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import cli, figures, report
from harness.comparison import Comparison, Plan, compare
from harness.drivers import Driver, UsageError
from harness.fieldwork.recordings import RecordingSet
from harness.fieldwork.replay import Fieldwork
from harness.opencl import Description
from harness.suite import Failure, Verdict
from harness.timing import Measurement, Timing

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["TEST_BUILD"])
ICD = BUILD / "anycl.icd"
ANYCL = f"ours={ICD}:cpu,ANYCL_JIT=off"
CASES = ("--cases", HERE / "cases.py")


def run(command, *arguments):
    """Returns the exit status, and all that was printed."""
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
        status = cli.main([command, "--build", str(BUILD), *map(str, arguments)])
    return status, printed.getvalue()


class Yardstick(unittest.TestCase):
    def test_own_cases_are_right(self):
        for cases, count in ("textbook", 14), ("awkward", 16), ("reduction", 2):
            options = ("--cases", cases, "--size", "small", "--seconds", 0)
            status, printed = run("yardstick", ANYCL, *options)
            self.assertEqual(status, 0, printed)
            self.assertIn(f"ours: {count} of {count} right", printed)

    def test_each_fault_fails_its_own_case(self):
        options = ("--only", "wrong,broken,right", "--seconds", 0)
        status, printed = run("yardstick", ANYCL, *CASES, *options)
        self.assertEqual(status, 1)
        for name in "item", "at_first", "stale", "unsampled_gap":
            self.assertIn(f"ours failed wrong_{name}: wrong result", printed)
        self.assertRegex(printed, "failed broken_source: .*undeclared")
        self.assertIn("failed broken_process: the process ended with status 3", printed)
        self.assertIn("ours: 1 of 7 right", printed)

    def test_hang(self):
        status, printed = run("yardstick", ANYCL, *CASES, "--only", "hung", "--timeout", 0.1)
        self.assertEqual(status, 1)
        self.assertIn("failed hung: took more than 0.1 s", printed)

    def test_timed_comparison(self):
        with tempfile.NamedTemporaryFile() as file:
            options = ("--only", "right", "--seconds", 0.005, "--hold", ANYCL, "--json", file.name)
            peer = ANYCL.replace("ours", "peer", 1)
            status, printed = run("yardstick", ANYCL, *CASES, *options, "--against", peer)
            self.assertEqual(status, 0, printed)
            ours, theirs = (driver["cases"]["right"] for driver in json.load(file).values())
        self.assertAlmostEqual(ours["speedup"], theirs["run"] / ours["run"])

    def test_bad_requests_name_their_cause(self):
        for arguments, message in [
            (["missing.icd"], "missing.icd does not exist"),
            ([f"{ICD}:nonesuch"], "no device's name holds 'nonesuch'"),
            ([f"{ICD},fast"], "'fast' is not VARIABLE=VALUE"),
            ([ANYCL, "--only", "nonesuch"], "no name begins with 'nonesuch'"),
            ([ANYCL, ANYCL], "the same label"),
        ]:
            status, printed = run("yardstick", *arguments)
            self.assertEqual(status, 2)
            self.assertIn(message, printed)


class Solver(unittest.TestCase):
    def test_solve_that_does_not_converge_fails(self):
        status, printed = run("solver", ANYCL, "--systems", 4, "--tolerance", 1e-300)
        self.assertEqual(status, 1)
        self.assertIn("ours failed Poisson, 4³", printed)


@dataclass(frozen=True)
class FaultyDriver(Fieldwork):
    """The driver labelled `ours` replays other recordings, as if it had miscompiled the kernel."""

    altered: RecordingSet

    def run(self, driver, *arguments):
        recordings = self.altered if driver.label == "ours" else self.recordings
        return Fieldwork(recordings).run(driver, *arguments)


class Recorded(unittest.TestCase):
    name = "tiny_blend.blend"

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.recordings = RecordingSet(cls.folder / "set")
        options = ("--guise", "gpu", "--workloads", HERE / "workloads.py")
        status, printed = run("record", ANYCL, "--set", cls.recordings.folder, *options)
        assert status == 0, printed

    def compare_with_scale(self, scale):
        altered = RecordingSet(shutil.copytree(self.recordings.folder, self.folder / scale))
        recording = altered.load(self.name)
        source = altered.read_blob(recording.source)
        recording.source = altered.write_blob(
            source.replace(b"SCALE 2", b"SCALE " + scale.encode())
        )
        altered.save(self.name, recording)
        ours = Driver("ours", ICD, "cpu", {"ANYCL_JIT": "off"})
        suite = FaultyDriver(self.recordings, altered)
        with redirect_stderr(io.StringIO()):
            return compare(Plan(suite, [ours], [ours.variant("peer")], timing=Timing(0.004, 0.004)))

    def test_largest_launch_is_kept_with_its_roles(self):
        recording = self.recordings.load(self.name)
        self.assertEqual((recording.global_size, recording.launches), ([256], 3))
        roles = [memory.role for memory in recording.memory]
        self.assertEqual(roles, ["input", "updated", "output", "input"])
        self.assertEqual(recording.arguments[1].window, [4096, 1024])

    def test_rounding_is_right(self):
        comparison = self.compare_with_scale("2.00001f")
        self.assertEqual(comparison.verdicts["ours"], {self.name: Verdict.RIGHT})

    def test_wrong_result_is_caught(self):
        comparison = self.compare_with_scale("(i == 17 ? 3 : 2)")
        self.assertFalse(comparison.is_right())
        self.assertIn("wrong result: 0.39% of memory object 2", report.summary(comparison))
        self.assertEqual(comparison.speedups("ours"), {})

    def test_result_without_a_peer_is_not_called_right(self):
        status, printed = run("fieldwork", ANYCL, "--set", self.recordings.folder, "--seconds", 0)
        self.assertEqual(status, 0, printed)
        self.assertIn("0 of 1 right, 1 unjudged", printed)

    def test_pack(self):
        archive = self.folder / "set.tar.gz"
        self.assertEqual(run("pack", archive, "--set", self.recordings.folder)[0], 0)
        with tarfile.open(archive) as tar:
            packed = {self.folder / name for name in tar.getnames()}
        self.assertEqual(packed, set(self.recordings.files(self.name)))

    def test_running_sums_come_back(self):
        sums = np.random.default_rng(1).integers(0, 2, (70000, 4)).cumsum(0).astype(np.uint32)
        blob = self.recordings.write_blob(sums.tobytes())
        self.assertTrue(blob.endswith("-steps"))
        self.assertEqual(self.recordings.read_blob(blob), sums.tobytes())


class Reports(unittest.TestCase):
    def test_speed_up_is_over_the_best_peer_that_ran(self):
        outcomes = {
            "ours": {"a_x": Measurement(0.001, 0.01), "b_y": Measurement(0.002, 0.01)},
            "p": {"a_x": Measurement(0.008, 0.1), "b_y": Failure("crashed")},
            "q": {"a_x": Measurement(1.5, 0.4), "b_y": Measurement(0.001, 0.4)},
        }
        ours, *peers = (Driver(label, ICD) for label in outcomes)
        devices = dict.fromkeys(outcomes, Description("d", "p", "1", 2, False))
        comparison = Comparison(Plan(None, [ours], peers), ["a_x", "b_y"], devices, outcomes)
        expected = [
            "| Case | ours | p | q | Speed-up |",
            "|---|--:|--:|--:|--:|",
            "| a_x | 1.00 | 8.00 | 1,500 | 8.00 |",
            "| b_y | 2.00 | failed | 1.00 | 0.500 |",
            "| **Geometric mean** |  |  |  | **2.00** |",
            "| Cold build | 10.0 | 100 | 400 | 20.0 |",
        ]
        self.assertEqual(report.times(comparison).splitlines(), expected)
        self.assertIn("| b | 1 | 0.500 |\n| **All** | 2 | 2.00 |", report.applications(comparison))

    def test_paste(self):
        with tempfile.TemporaryDirectory() as folder:
            table, document = Path(folder, "b.md"), Path(folder, "document")
            table.write_text("new \\1\n")
            document.write_text("<!-- a -->\n1<!-- end -->\n<!-- b -->\n2<!-- end -->\n")
            figures.paste(table, [document])
            expected = "<!-- a -->\n1<!-- end -->\n<!-- b -->\n\nnew \\1\n\n<!-- end -->\n"
            self.assertEqual(document.read_text(), expected)
            self.assertRaises(UsageError, figures.paste, Path(folder, "c.md"), [document])

    def test_documents_have_a_place_for_every_figure(self):
        text = "".join(document.read_text(encoding="utf-8") for document in figures.DOCUMENTS)
        for figure in *figures.cpu_figures(BUILD, []), *figures.gpu_figures(BUILD, ["vulkan"], []):
            self.assertEqual(text.count(f"<!-- {figure.name} -->"), 1, figure.name)


if __name__ == "__main__":
    unittest.main()
