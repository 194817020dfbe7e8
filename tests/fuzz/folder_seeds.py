"""The first inputs of the kernel folder's target. As a program, it writes them for libFuzzer."""

import struct
import sys
from pathlib import Path

from seeds import FAILURES


def damaged(image: bytes, place: int = 0, extra: int = 0, flipped: int = 0, key: int = 0) -> bytes:
    return struct.pack("=IHBB", place, extra, flipped, key) + image


def first_inputs() -> list[bytes]:
    return [
        damaged(b"x"),
        damaged(b"\x7fELF" * 10, place=3, flipped=1, key=1),
        damaged(bytes(200), place=20, flipped=128, extra=1),
        damaged(bytes(range(256)) * 8, place=1000, flipped=255, extra=4096),
        struct.pack("=4Q", 1, 2, 0, 0) + b"the right digest, and a wrong checksum",
        b"0123456789abcdef" * 2 + b".kernel.77.1",
        *(path.read_bytes() for path in sorted(FAILURES.glob("folder-*"))),
    ]


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(first_inputs()):
        (folder / f"seed-{number}").write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "folder")
