"""The declarations of anycl/solver.h, for ctypes."""

from __future__ import annotations

import ctypes
import functools
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from typing import Sequence

from anycl import prefix

# In the order of the enums.
METHODS = ("auto", "cg", "bicgstab")
PRECONDITIONERS = ("auto", "jacobi", "chebyshev", "multigrid", "inverse")

CL_DEVICE_TYPE_ALL = 0xFFFFFFFF
CL_DEVICE_NAME = 0x102B
MOST_DEVICES = 16

ProgressFunction = ctypes.CFUNCTYPE(c_bool, c_void_p, c_size_t, c_double)


class Report(ctypes.Structure):
    _fields_ = (
        ("status", c_int),
        ("iterations", c_size_t),
        ("relative_residual", c_double),
        ("message", ctypes.c_char * 256),
        ("method", c_int),
        ("preconditioner", c_int),
        ("choice", c_char_p),
        ("condition", c_double),
        ("error_bound", c_double),
    )

    def status_name(self) -> str:
        name: bytes = library().anycl_solver_status_name(self.status)
        return name.decode()


class Csr(ctypes.Structure):
    _fields_ = (
        ("rows", c_size_t),
        ("row_starts", c_void_p),
        ("columns", c_void_p),
        ("values", c_void_p),
    )


class SolverOptions(ctypes.Structure):
    _fields_ = (
        ("queue", c_void_p),
        ("device", c_void_p),
        ("preconditioner", c_int),
        ("iterate_in_float", c_bool),
        ("method", c_int),
        ("precondition", c_void_p),
        ("user_data", c_void_p),
        ("ranks", c_void_p),
    )


class SolveOptions(ctypes.Structure):
    _fields_ = (
        ("tolerance", c_double),
        ("max_iterations", c_size_t),
        ("warm_start", c_bool),
        ("progress", ProgressFunction),
        ("user_data", c_void_p),
        ("estimate_condition", c_bool),
    )


@functools.lru_cache(maxsize=None)
def library() -> ctypes.CDLL:
    """The solver, and through it the OpenCL library that it is linked to."""
    loaded = ctypes.CDLL(str(prefix() / "lib" / "libanycl-solver.so"))
    loaded.anycl_solver_for_matrix.restype = c_void_p
    loaded.anycl_solver_for_matrix.argtypes = POINTER(Csr), POINTER(SolverOptions), POINTER(Report)
    loaded.anycl_solver_destroy.restype = None
    loaded.anycl_solver_destroy.argtypes = (c_void_p,)
    loaded.anycl_solve.restype = Report
    loaded.anycl_solve.argtypes = c_void_p, c_void_p, c_void_p, POINTER(SolveOptions)
    loaded.anycl_solver_status_name.restype = c_char_p
    loaded.clGetDeviceIDs.argtypes = c_void_p, ctypes.c_uint64, c_uint, c_void_p, c_void_p
    loaded.clGetDeviceInfo.argtypes = c_void_p, c_uint, c_size_t, c_void_p, c_void_p
    return loaded


def number_of(name: str, names: Sequence[str]) -> int:
    if name not in names:
        raise ValueError(f"{name!r} is not one of {', '.join(names)}")
    return names.index(name)


def find_device(part: str | None) -> tuple[int, str]:
    """The first device whose name holds `part`, and that name."""
    platform = c_void_p()
    devices = (c_void_p * MOST_DEVICES)()
    library().clGetPlatformIDs(1, byref(platform), None)
    library().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, None)
    names = []
    for device in filter(None, devices):
        name = ctypes.create_string_buffer(1024)
        library().clGetDeviceInfo(device, CL_DEVICE_NAME, len(name), name, None)
        names.append(name.value.decode(errors="replace"))
        if (part or "").lower() in names[-1].lower():
            return device, names[-1]
    offered = "; ".join(names) or "none"
    raise ValueError(f"no device's name holds {part or ''!r}. ANYCL_DEVICES offers: {offered}")
