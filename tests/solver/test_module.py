"""The Python module, on systems large enough for several levels and several threads."""

import unittest

import numpy as np
from scipy import sparse

from anycl.solver import Solver, SolverError, solve


def chain(size):
    return sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (size, size))


def poisson(side, anisotropy=1.0):
    return sparse.kronsum(chain(side), anisotropy * chain(side))


def elasticity(side, ratio=0.3):
    """Bilinear elements in plane stress, held all round."""
    mass = sparse.diags([1 / 6, 2 / 3, 1 / 6], [-1, 0, 1], (side, side))
    slope = sparse.diags([-0.5, 0.5], [-1, 1], (side, side))
    shear = (1 - ratio) / 2
    return (
        sparse.kron(sparse.kron(mass, chain(side)), np.diag([1, shear]))
        + sparse.kron(sparse.kron(chain(side), mass), np.diag([shear, 1]))
        - sparse.kron(sparse.kron(slope, slope), (ratio + shear) * (1 - np.eye(2)))
    )


class Module(unittest.TestCase):
    def assert_solves(self, matrix, most_iterations):
        wanted = np.random.default_rng(1).random(matrix.shape[0])
        b = matrix @ wanted
        result = solve(matrix, b, tolerance=1e-10)
        self.assertEqual(result.preconditioner, "multigrid")
        self.assertLessEqual(result.iterations, most_iterations)
        self.assertLess(np.linalg.norm(b - matrix @ result.x), 1.01e-10 * np.linalg.norm(b))
        error = np.linalg.norm(result.x - wanted) / np.linalg.norm(wanted)
        self.assertLess(error, result.error_bound)
        return result

    def test_poisson(self):
        result = self.assert_solves(poisson(160), 13)
        self.assertAlmostEqual(result.condition * np.tan(np.pi / 322) ** 2, 1, delta=0.2)

    def test_anisotropy(self):
        self.assert_solves(poisson(80, 1e-3), 13)

    def test_elasticity(self):
        self.assert_solves(elasticity(52), 20)

    def test_network_with_hubs(self):
        random = np.random.default_rng(2)
        ends = random.integers(0, 6000, 20000), (6000 * random.random(20000) ** 4).astype(int)
        links = sparse.coo_matrix((np.ones(20000), ends), (6000, 6000))
        links = links + links.T
        self.assert_solves(sparse.diags(np.ravel(links.sum(1)) + 1e-3) - links, 25)

    def test_condition_of_an_unsymmetric_matrix_is_not_its_eigenvalues(self):
        matrix = sparse.diags([1.0, 1.5], [0, 1], (20, 20))
        result = solve(matrix, np.ones(20))
        self.assertAlmostEqual(result.condition / np.linalg.cond(matrix.toarray()), 1, delta=0.3)

    def test_several_right_hand_sides(self):
        matrix = poisson(6).astype(np.int64).tocsc()
        with Solver(matrix, device="cpu") as solver:
            inverse = solver.solve(np.eye(36, dtype=np.float32)[:, :3], tolerance=1e-12).x
            np.testing.assert_allclose(matrix @ inverse, np.eye(36)[:, :3], atol=1e-11)
            self.assertEqual(solver.solve(np.eye(36)[:, :3], x0=inverse).iterations, 0)
        self.assertRaisesRegex(ValueError, "closed", solver.solve, np.ones(36))

    def test_failures(self):
        matrix, b = poisson(9), np.ones(81)
        with self.assertRaises(SolverError) as caught:
            solve(matrix, b, max_iterations=2)
        self.assertEqual(caught.exception.status, "iteration_limit")
        self.assertEqual(caught.exception.result.iterations, 2)
        self.assertRaises(ZeroDivisionError, Solver(matrix).solve, b, progress=lambda *_: 1 / 0)
        self.assertRaisesRegex(SolverError, "not finite", solve, matrix, b * np.nan)
        self.assertRaisesRegex(TypeError, "complex", solve, 1j * matrix, b)
        self.assertRaisesRegex(ValueError, "81 rows", solve, matrix, b[1:])
        self.assertRaisesRegex(ValueError, "abacus", solve, matrix, b, device="abacus")


if __name__ == "__main__":
    unittest.main()
