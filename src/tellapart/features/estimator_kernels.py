"""Means and spreads of random draws, in one pass through memory."""

from tellapart.runtime.arrays import Floats
from tellapart.runtime.jit import kernel


@kernel
def moments(left: Floats, right: Floats, means: Floats, spreads: Floats) -> None:
    """Fill in the mean of each row of ``left * right``, and its sum of squared deviations."""
    count = left.shape[1]
    for row in range(len(left)):
        total = spread = 0.0
        for draw in range(count):
            total += left[row, draw] * right[row, draw]
        mean = total / count
        for draw in range(count):
            spread += (left[row, draw] * right[row, draw] - mean) ** 2
        means[row], spreads[row] = mean, spread


@kernel
def merge(
    means: Floats, spreads: Floats, seen: int, more_means: Floats, more_spreads: Floats, count: int
) -> None:
    """Add the moments of ``count`` more draws to those of the draws seen so far."""
    share = count / (seen + count)
    for item in range(len(means)):
        shift = more_means[item] - means[item]
        means[item] += shift * share
        spreads[item] += more_spreads[item] + shift * shift * (seen * share)
