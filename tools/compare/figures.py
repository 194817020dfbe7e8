"""What a run found, in the form of its JSON, and what follows from that."""

import statistics
from typing import NotRequired, TypedDict

from compare.contenders import PEERS


class Figures(TypedDict):
    time_us: float
    first_call_ms: float
    error_ulps: float | None  # None for the roof


class Row(TypedDict):
    name: str
    contenders: dict[str, Figures]  # without those that lack the op, type or view


class Summary(TypedDict):
    rows: int
    geometric_mean: float
    worst: float
    worst_name: str


class Run(TypedDict):
    cpu: str
    threads: int
    versions: dict[str, str]
    rows: list[Row]
    speedup: Summary | None  # over each row's fastest peer
    normalises: NotRequired[bool]  # the roof is then a copy


def time_of(row: Row, name: str) -> float:
    return row["contenders"][name]["time_us"]


def fastest_peer(row: Row) -> str | None:
    peers = (name for name in row["contenders"] if name in PEERS)
    return min(peers, key=lambda name: time_of(row, name), default=None)


def speedup(row: Row, of: str = "redjit") -> float | None:
    peer = fastest_peer(row)
    return time_of(row, peer) / time_of(row, of) if peer else None


def summarise(rows: list[Row]) -> Summary | None:
    ratios = {row["name"]: ratio for row in rows if (ratio := speedup(row))}
    if not ratios:
        return None
    worst_name = min(ratios, key=ratios.__getitem__)
    return Summary(
        rows=len(ratios),
        geometric_mean=statistics.geometric_mean(ratios.values()),
        worst=ratios[worst_name],
        worst_name=worst_name,
    )


def describe_machine(run: Run) -> str:
    return f"{run['cpu']}, {run['threads']} thread{'s' * (run['threads'] > 1)}"
