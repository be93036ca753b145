"""OpenCL for machines that have none.

PyOpenCL finds the driver by itself. For other programs, use `anycl run`.
"""

from pathlib import Path

__all__ = ["prefix"]


def prefix() -> Path:
    """The folder that holds AnyCL's `bin`, `include`, `lib` and `share`."""
    return Path(__file__).resolve().parent
