"""What a trace of blocks costs: its instructions, and its loops on llvm-mca's Cortex-A55."""

import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

Route = tuple[int, ...]  # the numbers of blocks

COVERED = 0.98  # of the instructions in loops; the rarer paths count at the same rate
SIMULATED_INSTRUCTIONS = 1000  # for each path, at least
TARGET = ("-mtriple=aarch64", "-mcpu=cortex-a55")


@dataclass(frozen=True)
class Cost:
    instructions: int
    cycles: float


def count_iterations(trace: Sequence[int]) -> Counter[Route]:
    """Cuts out each run of blocks that leads back to its first one, and so inner loops first."""
    iterations: Counter[Route] = Counter()
    open_blocks: list[int] = []
    places: dict[int, int] = {}
    for block in trace:
        if block in places:
            start = places[block]
            iterations[tuple(open_blocks[start:])] += 1
            while len(open_blocks) > start:
                del places[open_blocks.pop()]
        places[block] = len(open_blocks)
        open_blocks.append(block)
    return iterations


def run_tool(command: Sequence[str], text: str) -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def simulate(codes: Sequence[bytes], llvm: str) -> list[tuple[float, str]]:
    """For each piece of code, its text and the cycles that it takes when it runs in a loop."""
    numbers = " ".join(hex(byte) for code in codes for byte in code)
    disassembler = [f"llvm-mc{llvm}", "--disassemble", "-triple=aarch64", TARGET[1]]
    lines = iter(run_tool(disassembler, numbers).splitlines()[1:])
    texts = ["".join(f"{next(lines)}\n" for _ in code[::4]) for code in codes]
    repeats = max(4, min(50, SIMULATED_INSTRUCTIONS * 4 // len(codes[0])))
    regions = "".join(f"# LLVM-MCA-BEGIN\n{text}# LLVM-MCA-END\n" for text in texts)
    views = ("-all-views=false", "-summary-view")
    summary = run_tool([f"llvm-mca{llvm}", *TARGET, *views, f"-iterations={repeats}"], regions)
    totals = re.findall(r"Total Cycles: +(\d+)", summary)
    return [(int(total) / repeats, text) for total, text in zip(totals, texts, strict=True)]


def cost_of_trace(folder: Path, llvm: str) -> Cost:
    """Reads what the plugin left in the folder, and leaves the paths there in `loops.s`."""
    lines = (folder / "blocks").read_text().splitlines()
    blocks = [bytes.fromhex(line.split()[1]) for line in lines]
    trace = np.fromfile(folder / "trace", np.uint32)
    instructions = int(np.array([len(block) // 4 for block in blocks])[trace].sum())

    iterations: Counter[bytes] = Counter()
    for path, count in count_iterations(trace.tolist()).items():
        iterations[b"".join(blocks[block] for block in path)] += count
    codes = sorted(iterations, key=lambda code: -iterations[code] * len(code))
    covered = np.cumsum([iterations[code] * len(code) for code in codes])
    hot = codes[: np.searchsorted(covered, COVERED * covered[-1]) + 1]

    cycles = 0.0
    with (folder / "loops.s").open("w") as listing:
        for code, (each, text) in zip(hot, simulate(hot, llvm), strict=True):
            cycles += iterations[code] * each
            size = f"{len(code) // 4} instructions, {each:.1f} cycles"
            listing.write(f"// {iterations[code]} times {size}\n{text}")
    return Cost(instructions, cycles * covered[-1] / covered[len(hot) - 1])
