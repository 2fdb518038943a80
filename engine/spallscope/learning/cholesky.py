"""Small symmetric systems, inside kernels: a call to LAPACK would cost more than the sums."""

import math

from spallscope.arrays import Floats
from spallscope.dsp.kernel import reordering_kernel


@reordering_kernel
def factor_scatter(rows: Floats, weights: Floats, ridge: float, lower: Floats) -> float:
    """Write the Cholesky factor of rows · diag(weights) · rowsᵀ + ridge · I, and return half its log determinant."""
    half_log_determinant = 0.0
    for one in range(len(rows)):
        row = rows[one]
        for first in range(0, one + 1, 4):  # four sums at once share the loads of `weights` and `row`
            second, third, fourth = min(first + 1, one), min(first + 2, one), min(first + 3, one)
            a = b = c = d = 0.0
            for sample in range(len(weights)):
                weighted = weights[sample] * row[sample]
                a += weighted * rows[first, sample]
                b += weighted * rows[second, sample]
                c += weighted * rows[third, sample]
                d += weighted * rows[fourth, sample]
            lower[one, first], lower[one, second], lower[one, third], lower[one, fourth] = a, b, c, d
        for other in range(one + 1):
            total = lower[one, other]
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
