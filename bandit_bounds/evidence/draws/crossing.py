"""The one compiled loop. It is imported only for an event about a whole path."""

from typing import Any

import numpy as np

from bandit_bounds.bandits.kernels.compiling import kernel


@kernel("f8[::1](f8[::1], i8, i8[:, ::1], f8)")
def push_forward(step: Any, n: int, boxes: Any, floor: float) -> Any:
    """Moves the law of a walk forward n times, and takes out the mass that enters a box.

    A box is (first time, last time, least sum, largest sum, 0 or 1), and they are sorted by their first time. The
    result is the mass that boxes of each kind took, what is left, and what was dropped for being below `floor`.
    """
    top = len(step) - 1
    masses, moved = np.zeros(n * top + 2), np.zeros(n * top + 2)
    totals, active = np.zeros(4), np.empty(len(boxes), np.int64)
    masses[0], low, high, n_active, n_begun = 1.0, 0, 1, 0, 0
    for t in range(n + 1):
        if t > 0:
            source, target = masses[low:high], moved[low : high + top]
            if top == 1:
                stay, rise, ahead, inner = step[0], step[1], source[1:], target[1:]
                for k in range(len(ahead)):
                    inner[k] = stay * ahead[k] + rise * source[k]
                target[0], target[-1] = stay * source[0], rise * source[-1]
            else:
                target[:] = 0.0
                for j in range(top + 1):
                    shifted, weight = target[j:], step[j]
                    for k in range(len(source)):
                        shifted[k] += weight * source[k]
            masses, moved, high = moved, masses, high + top
        while n_begun < len(boxes) and boxes[n_begun, 0] <= t:
            active[n_active], n_active, n_begun = n_begun, n_active + 1, n_begun + 1
        n_kept = 0
        for place in range(n_active):
            box, taken = active[place], 0.0
            for k in range(max(low, boxes[box, 2]), min(high, boxes[box, 3] + 1)):
                taken, masses[k] = taken + masses[k], 0.0
            totals[boxes[box, 4]] += taken
            if boxes[box, 1] > t:
                active[n_kept], n_kept = box, n_kept + 1
        n_active = n_kept
        while low < high and masses[low] < floor:
            totals[3], low = totals[3] + masses[low], low + 1
        while low < high and masses[high - 1] < floor:
            totals[3], high = totals[3] + masses[high - 1], high - 1
        if low == high:
            break
    for k in range(low, high):
        totals[2] += masses[k]
    return totals
