"""Sparse linear systems on AnyCL's devices, for SciPy's matrices. It needs NumPy.

from anycl.solver import solve
result = solve(matrix, b, tolerance=1e-10)
print(result.x, result.iterations, result.error_bound)
"""

from __future__ import annotations

import ctypes
import threading
import weakref
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Callable, Literal, Protocol

import numpy as np

from anycl import _solver_library as native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

__all__ = ["Result", "Solver", "SolverError", "solve"]

Method = Literal["auto", "cg", "bicgstab"]
Preconditioner = Literal["auto", "jacobi", "chebyshev", "multigrid", "inverse"]
Progress = Callable[[int, float], object]


class SparseMatrix(Protocol):
    """Any of SciPy's sparse matrices and arrays."""

    def tocsr(self) -> Any: ...


@dataclass(frozen=True)
class Result:
    """With several right-hand sides: all their iterations, and the worst of the other figures."""

    x: NDArray[np.float64]
    iterations: int
    relative_residual: float
    method: str
    preconditioner: str
    choice: str  # why those two
    condition: float | None  # infinite if the matrix seems singular
    error_bound: float | None  # on the error's norm, relative to that of x


class SolverError(RuntimeError):
    """`status` is a name such as "singular". `result` has the best answer found, if any."""

    def __init__(self, status: str, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.result = result


def _real_array(values: ArrayLike, what: str) -> NDArray[np.float64]:
    if np.iscomplexobj(values):
        raise TypeError(f"{what} is complex; only real systems can be solved")
    return np.array(values, dtype=np.float64, order="F")


class Solver:
    """Sets a copy of the matrix up once, for any number of solves.

    `device` is a part of a device's name, such as "vulkan"; by default the first device is used.
    """

    def __init__(
        self,
        matrix: SparseMatrix,
        *,
        method: Method = "auto",
        preconditioner: Preconditioner = "auto",
        device: str | None = None,
    ) -> None:
        if not hasattr(matrix, "tocsr"):
            raise TypeError("the matrix must be sparse; convert it with scipy.sparse.csr_matrix")
        rows = matrix.tocsr()
        if len(rows.shape) != 2 or rows.shape[0] != rows.shape[1]:
            raise ValueError(f"the matrix is not square: its shape is {rows.shape}")
        if max(rows.shape[0], rows.indptr[-1]) > np.iinfo(np.int32).max:
            raise ValueError("the matrix has more than 2**31 - 1 rows or entries")
        self.rows: int = rows.shape[0]
        self._arrays = (
            np.array(rows.indptr, dtype=np.int32),
            np.array(rows.indices, dtype=np.int32),
            _real_array(rows.data, "the matrix"),
        )
        device_id, self.device = native.find_device(device)
        options = native.SolverOptions(
            device=device_id,
            method=native.number_of(method, native.METHODS),
            preconditioner=native.number_of(preconditioner, native.PRECONDITIONERS),
        )
        csr = native.Csr(self.rows, *(array.ctypes.data for array in self._arrays))
        why = native.Report()
        self._handle = native.library().anycl_solver_for_matrix(csr, options, why)
        if not self._handle:
            raise SolverError(why.status_name(), why.message.decode())
        self._lock = threading.Lock()  # a solver serves one thread at a time
        self._destroy = weakref.finalize(self, native.library().anycl_solver_destroy, self._handle)

    def close(self) -> None:
        """Frees the device's memory now, rather than when the solver is collected."""
        with self._lock:
            self._destroy()

    def __enter__(self) -> Solver:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def solve(
        self,
        b: ArrayLike,
        *,
        tolerance: float = 1e-8,
        max_iterations: int | None = None,
        x0: ArrayLike | None = None,
        estimate_condition: bool = True,
        progress: Progress | None = None,
    ) -> Result:
        """Solves for a vector, or for each column of `b`. Raises SolverError unless it converges.

        The condition is estimated once for a solver, at about the cost of another solve. `progress`
        is given the iterations so far and the residual, and may raise to end the solve.
        """
        sides = _real_array(b, "b")
        if sides.ndim not in (1, 2) or len(sides) != self.rows or sides.size == 0:
            raise ValueError(f"b must have {self.rows} rows, but its shape is {sides.shape}")
        x = np.zeros_like(sides) if x0 is None else _real_array(x0, "x0")
        if x.shape != sides.shape:
            raise ValueError(f"x0 has the shape {x.shape}, but b has {sides.shape}")
        if not tolerance > 0 or (max_iterations is not None and max_iterations < 1):
            raise ValueError("tolerance and max_iterations must be positive")
        options = native.SolveOptions(
            tolerance=tolerance,
            max_iterations=max_iterations or 0,
            warm_start=x0 is not None,
            estimate_condition=estimate_condition,
        )
        reports = []
        for offset in range(0, x.nbytes, self.rows * x.itemsize):
            report = self._run(
                sides.ctypes.data + offset, x.ctypes.data + offset, options, progress
            )
            reports.append(report)
            if report.status_name() != "converged":
                partial = _summarise(x, reports) if np.isfinite(report.relative_residual) else None
                raise SolverError(report.status_name(), report.message.decode(), partial)
        return _summarise(x, reports)

    def _run(
        self, b: int, x: int, options: native.SolveOptions, progress: Progress | None
    ) -> native.Report:
        """Solves on another thread, so that this one still gets Ctrl-C and can cancel."""
        raised: list[BaseException] = []
        reports: list[native.Report] = []
        finished = threading.Event()

        def goes_on(_: ctypes.c_void_p, iterations: int, residual: float) -> bool:
            try:
                if progress:
                    progress(iterations, residual)
            except BaseException as error:
                raised.append(error)
            return not raised

        def work() -> None:
            try:
                reports.append(native.library().anycl_solve(self._handle, b, x, options))
            finally:
                finished.set()

        options.progress = native.ProgressFunction(goes_on)
        with self._lock:
            if not self._destroy.alive:
                raise ValueError("the solver is closed")
            threading.Thread(target=work).start()
            while not finished.is_set():
                try:
                    finished.wait()
                except BaseException as error:
                    raised.append(error)
        if raised:
            raise raised[0]
        return reports[0]


def _summarise(x: NDArray[np.float64], reports: list[native.Report]) -> Result:
    last = reports[-1]
    return Result(
        x=x,
        iterations=sum(report.iterations for report in reports),
        relative_residual=max(report.relative_residual for report in reports),
        method=native.METHODS[last.method],
        preconditioner=native.PRECONDITIONERS[last.preconditioner],
        choice=last.choice.decode(),
        condition=last.condition or None,
        error_bound=max(report.error_bound for report in reports) if last.condition else None,
    )


def solve(
    matrix: SparseMatrix,
    b: ArrayLike,
    *,
    tolerance: float = 1e-8,
    max_iterations: int | None = None,
    x0: ArrayLike | None = None,
    estimate_condition: bool = True,
    method: Method = "auto",
    preconditioner: Preconditioner = "auto",
    device: str | None = None,
) -> Result:
    """Sets a Solver up, and solves once."""
    with Solver(matrix, method=method, preconditioner=preconditioner, device=device) as solver:
        return solver.solve(
            b,
            tolerance=tolerance,
            max_iterations=max_iterations,
            x0=x0,
            estimate_condition=estimate_condition,
        )
