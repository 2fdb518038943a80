"""Small symmetric systems, inside kernels: a call to LAPACK would cost more than the sums."""

import math

from spallscope.arrays import Floats
from spallscope.dsp.kernel import reordering_kernel


@reordering_kernel
def factor_scatter(rows: Floats, weights: Floats, ridge: float, lower: Floats) -> float:
    """Write the Cholesky factor of rows · diag(weights) · rowsᵀ + ridge · I, and return half its log determinant."""
    half_log_determinant = 0.0
    for one in range(len(rows)):
        for other in range(one + 1):
            total = 0.0
            for sample in range(len(weights)):
                total += weights[sample] * rows[one, sample] * rows[other, sample]
            for earlier in range(other):
                total -= lower[one, earlier] * lower[other, earlier]
            if other < one:
                lower[one, other] = total / lower[other, other]
            else:
                lower[one, one] = math.sqrt(max(total, 0.0) + ridge)
                half_log_determinant += math.log(lower[one, one])
    return half_log_determinant


@reordering_kernel
def solve_lower(lower: Floats, columns: Floats) -> None:
    """Replace `columns` with lower⁻¹ · columns."""
    for one in range(len(columns)):
        row = columns[one]
        for earlier in range(one):
            share, solved = lower[one, earlier], columns[earlier]
            for column in range(len(row)):
                row[column] -= share * solved[column]
        inverse = 1 / lower[one, one]
        for column in range(len(row)):
            row[column] *= inverse
