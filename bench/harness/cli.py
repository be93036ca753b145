"""The command line of bench/run."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from harness import figures, report
from harness.aarch64.comparison import Tools, compare_generators
from harness.comparison import Plan, compare
from harness.drivers import SYNTAX, Driver, UsageError, built, parse_driver
from harness.fieldwork.pack import pack
from harness.fieldwork.record import APPLICATIONS, GUISES, Recorder
from harness.fieldwork.recordings import RecordingSet
from harness.fieldwork.replay import Fieldwork
from harness.mobile import comparison as mobile
from harness.solver import Solver
from harness.suite import Suite, select
from harness.timing import Timing
from harness.worker import CaseError
from harness.yardstick.suite import OWN_CASES, Yardstick, load_cases
from harness.yardstick.workbench import SCALES

Command = Callable[[argparse.Namespace], bool]  # returns whether all went well


def drivers(texts: Sequence[str]) -> list[Driver]:
    return [parse_driver(text) for text in texts]


def recordings(options: argparse.Namespace) -> RecordingSet:
    if options.set:
        return RecordingSet(options.set.absolute())
    return RecordingSet.default(options.guise)


def run_suite(options: argparse.Namespace, suite: Suite) -> bool:
    warm_up = options.seconds if options.warm_up is None else options.warm_up
    plan = Plan(
        suite,
        subjects=drivers(options.drivers),
        peers=drivers(options.against),
        only=options.only,
        timing=Timing(warm_up, options.seconds, options.pause, options.timeout),
        repeats=options.repeats,
        clock_holder=parse_driver(options.hold) if options.hold else None,
    )
    comparison = compare(plan)
    print(report.times(comparison), report.conditions(comparison), sep="\n\n", end="\n\n")
    if isinstance(suite, Fieldwork) and plan.peers:
        print(report.applications(comparison), end="\n\n")
    print(report.summary(comparison))
    if options.json:
        options.json.write_text(report.as_json(comparison), encoding="utf-8")
    return comparison.is_right()


def run_fieldwork(options: argparse.Namespace) -> bool:
    """Replay recorded launches, and compare their results with the peers'."""
    return run_suite(options, Fieldwork(recordings(options)))


def run_yardstick(options: argparse.Namespace) -> bool:
    """Run kernels that are checked against NumPy."""
    return run_suite(options, Yardstick(options.cases, options.size))


def run_solver(options: argparse.Namespace) -> bool:
    """Run AnyCL's sparse solver."""
    program = built(options.build, "bench_solver")
    return run_suite(options, Solver(program, options.systems, options.tolerance))


def run_aarch64(options: argparse.Namespace) -> bool:
    """Count what AArch64 code executes under qemu, against LLVM's for the same vector IR."""
    launcher = built(options.cross_build, "bench_launcher")
    tools = Tools(launcher, built(options.build, "bench_trace.so"), options.llvm, options.listings)
    cases = load_cases(options.cases)
    print(compare_generators(tools, cases, select(list(cases), options.only)))
    return True


def run_mobile(options: argparse.Namespace) -> bool:
    """Count the instructions that mobile GPUs' compilers make, against hand-written shaders."""
    gpus = select(list(mobile.GPUS), options.gpus)
    names = select(mobile.case_names(), options.only)
    print(mobile.compare_shaders(options.build, gpus, names, options.wrapper, options.shaders))
    return True


def run_record(options: argparse.Namespace) -> bool:
    """Record the launches that take most of each application's time."""
    driver = parse_driver(options.driver)
    recorder = Recorder(
        driver, options.guise, recordings(options), options.build, options.workloads
    )
    return recorder.record(select(recorder.names(), options.only))


def run_pack(options: argparse.Namespace) -> bool:
    """Put a set of recordings into a .tar.gz, for another machine."""
    chosen = recordings(options)
    names = select(Fieldwork(chosen).names(), options.only)
    left_out = pack(chosen, names, options.archive, options.megabytes * 1e6)
    for name in left_out:
        print(f"left out: {name}")
    megabytes = options.archive.stat().st_size / 1e6
    print(f"{options.archive}: {len(names) - len(left_out)} launches, {megabytes:.1f} MB")
    return len(left_out) < len(names)


def run_figures(options: argparse.Namespace) -> bool:
    """Measure the tables of README.md and docs/performance.md."""
    build = options.build.absolute()
    folder = options.output or build / "figures"
    peers = drivers(options.against)
    return figures.make_figures(build, peers, options.only, options.repeats, folder)


def run_paste(options: argparse.Namespace) -> bool:
    """Put tables that `figures` has written into those documents."""
    for table in options.tables:
        figures.paste(table)
    return True


def words(text: str) -> list[str]:
    return text.split(",")


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def seconds(text: str) -> float:
    if not 0 <= float(text) < 1e6:
        raise argparse.ArgumentTypeError("must be from 0 to a million")
    return float(text)


def add_selection(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", type=words, default=[], help="beginnings of names, with commas between")
    add("--build", type=Path, default=figures.ROOT / "build", help="AnyCL's build folder")


def add_peers(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    add = parser.add_argument
    add("--against", nargs="*", default=[], metavar="DRIVER", help="compare with the best of these")
    add("--repeats", type=count, default=1, help="take the median of so many turns of each driver")


def add_comparison(parser: argparse.ArgumentParser) -> None:
    add_peers(parser)
    add = parser.add_argument
    add("drivers", nargs="+", metavar="DRIVER")
    add("--seconds", type=seconds, default=Timing.sampling, help="to time a case; 0 only checks")
    add("--warm-up", type=seconds, help="seconds before that; by default as many")
    add("--pause", type=seconds, default=0, help="idle seconds before each run, for bursty work")
    add("--hold", metavar="DRIVER", help="keep a context of it open, to hold a GPU's clocks up")
    add("--timeout", type=seconds, default=Timing.timeout, help="seconds until a case has hung")
    add("--json", type=Path, help="also write the figures to this file")


def add_set(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--guise", choices=GUISES, default="cpu", help="the kind of device that applications see")
    add("--set", type=Path, help="the recordings' folder; by default ~/.cache/fieldwork/GUISE")


def make_parser() -> argparse.ArgumentParser:
    description = "Compares OpenCL drivers. docs/performance.md explains the method."
    top = argparse.ArgumentParser(prog="bench/run", description=description, epilog=SYNTAX)
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def add_command(name: str, command: Command) -> argparse.ArgumentParser:
        text = command.__doc__
        parser = commands.add_parser(name, help=text, description=text, epilog=SYNTAX)
        parser.set_defaults(command=command)
        return parser

    parser = add_command("fieldwork", run_fieldwork)
    add_comparison(parser)
    add_set(parser)

    parser = add_command("yardstick", run_yardstick)
    add_comparison(parser)
    parser.add_argument("--cases", default="textbook", help=f"{', '.join(OWN_CASES)}, or a file")
    parser.add_argument("--size", choices=SCALES, default="cpu")

    parser = add_command("solver", run_solver)
    add_comparison(parser)
    systems = "Matrix Market files, or sides of cubes for Poisson's problem, with commas between"
    parser.add_argument("--systems", type=words, default=[figures.POISSON_SIDE], help=systems)
    parser.add_argument("--tolerance", type=float, default=1e-8)

    parser = add_command("aarch64", run_aarch64)
    add_selection(parser)
    add = parser.add_argument
    add("cross_build", type=Path, metavar="FOLDER", help="AnyCL's build folder for AArch64")
    add("--cases", default="textbook", help=f"{', '.join(OWN_CASES)}, or a file")
    add("--llvm", type="-{}".format, default="15", metavar="VERSION", help="of LLVM's programs")
    add("--listings", type=Path, help="a folder for the code of the hot loops")

    parser = add_command("mobile", run_mobile)
    add_selection(parser)
    add = parser.add_argument
    add("--gpus", type=words, default=[], help=f"some of {','.join(mobile.GPUS)}")
    add("--wrapper", default="", help="runs a command on the drm-shim of the GPU named by {}")
    add("--shaders", type=Path, help="a folder for AnyCL's shaders")

    parser = add_command("record", run_record)
    parser.add_argument("driver", metavar="DRIVER")
    add_selection(parser)
    add_set(parser)
    parser.add_argument("--workloads", type=Path, default=APPLICATIONS, help="a file of workloads")

    parser = add_command("pack", run_pack)
    parser.add_argument("archive", type=Path)
    add_selection(parser)
    add_set(parser)
    parser.add_argument("--megabytes", type=float, default=35, help="the archive's greatest size")

    parser = add_command("figures", run_figures)
    add_peers(parser)
    parser.add_argument("--output", type=Path, help="a folder; by default BUILD/figures")

    parser = add_command("paste", run_paste)
    parser.add_argument("tables", nargs="+", type=Path, metavar="TABLE.md")
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 1 if a case failed on a driver under test, and 2 if the request could not be met."""
    options = make_parser().parse_args(arguments)
    try:
        return 0 if options.command(options) else 1
    except (UsageError, CaseError, OSError) as error:
        print(f"bench/run: {error}", file=sys.stderr)
        return 2
