"""Runs a fuzz target on its seeds, its kept failures and a fixed number of mutations of each.

The inputs depend on the source tree alone: no coverage, clock or earlier run steers them. Each
seed has a generator of its own, so a new seed adds inputs and changes none of the others.
"""

import hashlib
import random
import re
import struct
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import folder_seeds
from seeds import FAILURES, NUMBERS, dictionary, first_inputs

Item = TypeVar("Item")

# For each seed. They give every target a few seconds under the sanitizers.
MUTATIONS = {
    "npy": 5000,
    "op_text": 1500,
    "suite": 500,
    "state": 1000,
    "arguments": 2000,
    "plan": 100,
    "folder": 2000,
}
WORDS = dictionary()


class Dice:
    """Uses random() alone, the one sequence that Python promises to keep between versions."""

    def __init__(self, seed: bytes) -> None:
        self.source = random.Random(seed)

    def below(self, limit: int) -> int:
        return int(self.source.random() * limit)

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]


def mutate(data: bytearray, dice: Dice) -> None:
    at = dice.below(len(data) + 1)
    length = 1 + dice.below(8)
    match dice.below(8):
        case 0:
            data[at : at + 1] = [dice.below(256)]
        case 1:
            data[at : at + 1] = [byte ^ (1 << dice.below(8)) for byte in data[at : at + 1]]
        case 2:
            del data[at : at + length]
        case 3:
            del data[at:]
        case 4:
            source = dice.below(len(data) + 1)
            data[at:at] = data[source : source + 4 * length]
        case 5:
            data[at:at] = dice.pick(WORDS)
        case 6:
            word = dice.pick(WORDS)
            aligned = at - at % len(word)  # binary fields lie at multiples of their size
            data[aligned : aligned + len(word)] = word
        case 7:
            if spans := [number.span() for number in re.finditer(rb"\d+", data)]:
                start, end = dice.pick(spans)
                data[start:end] = b"%d" % dice.pick([*NUMBERS, *range(1, 9)])


def fixed_inputs(target: str) -> list[bytes]:
    seeds = folder_seeds.first_inputs() if target == "folder" else first_inputs()[target]
    inputs = list(seeds)
    for seed in seeds:
        dice = Dice(seed)
        for _ in range(MUTATIONS[target]):
            data = bytearray(seed)
            for _ in range(dice.pick([1, 1, 2, 4])):
                mutate(data, dice)
            inputs.append(bytes(data))
    return inputs


def main(target: str, program: Path) -> None:
    inputs = fixed_inputs(target)
    sent = b"".join(struct.pack("=I", len(data)) + data for data in inputs)
    print(f"{target}: {len(inputs)} inputs, SHA-256 {hashlib.sha256(sent).hexdigest()}", flush=True)
    done = subprocess.run([program], input=sent, stdout=subprocess.PIPE, check=False)
    passed = len(done.stdout)
    if passed < len(inputs):
        digest = hashlib.sha256(inputs[passed]).hexdigest()
        saved = program.with_name(f"{target}-crash-{digest[:16]}")
        saved.write_bytes(inputs[passed])
        sys.exit(
            f"{target}: FAILED on input {passed}\n"
            f"To repeat it: {program} {saved}\n"
            f"To keep it as a test: cp {saved} {FAILURES}/"
        )
    if done.returncode != 0:
        sys.exit(f"{target}: FAILED after the last input, as a leak does")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())
