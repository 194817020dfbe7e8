"""Times calls in turns, so that a noisy machine treats them alike."""

import math
import statistics
import time
from timeit import Timer

from compare.contenders import Call

ROUNDS = 10
TURN_SECONDS = 0.025  # a call that takes longer is made once a turn,
SLOW_ROUNDS = 3  # and in only so many rounds
SAMPLE_SECONDS = 1e-4  # shorter calls are timed in batches


def take_turn(call: Call) -> float:
    """The median seconds of a call."""
    timer = Timer(call)
    warming = timer.timeit(1)
    if warming > TURN_SECONDS:
        return warming
    end = time.perf_counter() + TURN_SECONDS
    samples = [timer.timeit(1)]
    batch = math.ceil(SAMPLE_SECONDS / samples[0])
    while time.perf_counter() < end:
        samples.append(timer.timeit(batch) / batch)
    return statistics.median(samples)


def race(calls: list[Call], threads: int) -> list[float]:
    """Each call's best median."""
    pause = 0.05 if threads > 1 else 0.005  # until the last contender's idle workers stop spinning
    best = [math.inf] * len(calls)
    for done in range(ROUNDS):
        for i, call in enumerate(calls):
            if done < SLOW_ROUNDS or best[i] < TURN_SECONDS:
                time.sleep(pause)
                best[i] = min(best[i], take_turn(call))
    return best
