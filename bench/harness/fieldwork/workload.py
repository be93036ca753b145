"""What a file of workloads is written with.

Its inputs vary like real data, but repeat, so that recordings compress.
"""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TILE = 128


@dataclass(frozen=True)
class Workload:
    """Runs in a process and an empty folder of its own. Its name is APPLICATION_TASK."""

    run: Callable[[], None]
    keep: int  # how many of its kernels are recorded


def workload(keep: int = 1) -> Callable[[Callable[[], None]], Workload]:
    return lambda run: Workload(run, keep)


def picture(width: int = 1920, height: int = 1080, shift: int = 0) -> NDArray[np.uint8]:
    """An RGB picture with gradients, discs, bars and grain, moved diagonally by `shift` pixels."""
    random = np.random.default_rng(1)
    y, x = np.mgrid[:TILE, :TILE]
    turn = 2 * np.pi / TILE
    tile = np.dstack(
        [
            120 + 40 * np.sin(x * turn + phase) + 30 * np.cos(y * turn * 2 - phase)
            for phase in range(3)
        ]
    )
    for _ in range(3):
        (left, top), (across, down) = random.integers(16, TILE - 32, (2, 2))
        disc = (x - across) ** 2 + (y - down) ** 2 < random.integers(40, 250)
        tile[disc] += random.integers(-70, 70, 3)
        colour = random.integers(10, 245, 3)
        bottom, right = top + random.integers(4, 30), left + random.integers(4, 30)
        tile[top:bottom, left:right] = colour
    tile = np.roll(tile + random.normal(0, 1.5, (TILE, TILE, 1)), (shift // 2, shift), (0, 1))
    whole = np.tile(tile.clip(0, 255).astype(np.uint8), (height // TILE + 1, width // TILE + 1, 1))
    return whole[:height, :width].copy()


def numbers(*shape: int, period: int = 1024, seed: int = 1) -> NDArray[np.float32]:
    """Normally distributed numbers that repeat every so many items."""
    return np.resize(np.random.default_rng(seed).standard_normal(period, np.float32), shape)


def run(*command: str, stdin: bytes = b"") -> None:
    subprocess.run(command, input=stdin, stdout=subprocess.DEVNULL, check=True)
