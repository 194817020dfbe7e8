"""The command line."""

import argparse
import json
import os
import sys
from pathlib import Path

from compare.climate import climate_markdown
from compare.contenders import PEERS, TITLES, load, takes_part
from compare.figures import Run
from compare.jobs.recipes import JOBS
from compare.jobs.rounds import run_jobs
from compare.jobs.table import jobs_markdown
from compare.measure import confine_to, measure, restart_confined
from compare.report import markdown
from compare.suite import FAMILIES, read_suite


def thread_count(text: str) -> int:
    cpus = len(os.sched_getaffinity(0))
    if not text.isdecimal() or not 1 <= int(text) <= cpus:
        raise argparse.ArgumentTypeError(f"{text!r} is not from 1 to {cpus}, the number of CPUs")
    return int(text)


def whole_number(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def fraction(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not above 0 and at most 1")
    return float(text)


def peer_list(text: str) -> list[str]:
    names = text.lower().replace(",", " ").split()
    if not names or not set(names) <= set(PEERS):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list from {','.join(PEERS)}")
    return [name for name in PEERS if name in names]


def output_path(text: str) -> Path:
    path = Path(text).resolve()
    if (path.exists() and not path.is_file()) or not os.access(f"{path.parent}/.", os.W_OK):
        raise argparse.ArgumentTypeError(f"cannot write a file at {text!r}")
    return path


def chart_path(text: str) -> Path:
    if not text.lower().endswith((".svg", ".png")):
        raise argparse.ArgumentTypeError(f"{text!r} ends in neither .svg nor .png")
    return output_path(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "compare", description="Times redjit beside its peers on the suite, and prints Markdown."
    )
    add = parser.add_argument
    add("--threads", type=thread_count, default=1, metavar="N", help="for each (default: 1)")
    add("--family", choices=FAMILIES, default="suite", help="which workloads (default: suite)")
    add("--filter", default="", metavar="TEXT", help="only rows whose name, op or type holds it")
    add("--peers", type=peer_list, default=[*PEERS], metavar="LIST", help=f"of {','.join(PEERS)}")
    add("--exact", action="store_true", help="time redjit.compile's exact kernels too")
    add("--json", type=output_path, metavar="FILE", help="save the figures")
    add("--chart", type=chart_path, metavar="FILE", help="draw the speedups, as .svg or .png")
    add("--load", metavar="FILE", help="report the figures that --json saved, and run nothing")
    add("--jobs", action="store_true", help="time whole jobs of changing shapes, against NumPy")
    add("--climate", action="store_true", help="time a climate job in xarray, with the accessor")
    add("--rounds", type=whole_number, default=5, metavar="N", help="of either (default: 5)")
    add("--seed", type=whole_number, default=1, metavar="N", help="of --jobs (default: 1)")
    add("--scale", type=fraction, default=1.0, metavar="X", help="run this part of each job")
    return parser


def parse_arguments() -> argparse.Namespace:
    parser = make_parser()
    asked = parser.parse_args()
    for_suite = ["family", "threads", "peers", "exact", "chart", "load"]
    if asked.climate:
        unwanted, reason = [*for_suite, "jobs", "seed", "filter", "json"], "not for --climate"
    elif asked.jobs:
        unwanted, reason = for_suite, "not for --jobs"
    else:
        unwanted, reason = ["rounds", "seed", "scale"], "only for --jobs"
    for name in unwanted:
        if getattr(asked, name) != parser.get_default(name):
            parser.error(f"--{name} is {reason}")
    if asked.exact and asked.family in ("norms", "quantiles"):
        parser.error(f"--exact is not for --family {asked.family}, since redjit.compile makes none")
    return asked


def write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load_run(path: str) -> Run:
    try:
        run: Run = json.loads(Path(path).read_bytes())
        markdown(run)
    except (ValueError, LookupError, TypeError):
        sys.exit(f"compare: --load {path!r} is not a file that --json saved")
    return run


def run_suite(family: str, text_filter: str, rivals: list[str], threads: int) -> Run:
    suite = read_suite(family, text_filter)
    if not suite:
        sys.exit(f"compare: --filter {text_filter!r} matches no workload")
    rivals = [name for name in rivals if any(takes_part(name, work) for work in suite)]
    if "einsum" in rivals:
        restart_confined(threads)
    confine_to(threads)
    contenders = {}
    for name in [*rivals, "redjit", "roof"]:
        try:
            contenders[name] = load(name, threads)
        except ImportError as error:
            sys.exit(f"compare: cannot run {TITLES[name]}: {error}")
    return measure(suite, contenders, threads)


def compare_jobs(asked: argparse.Namespace) -> None:
    names = [name for name in JOBS if asked.filter.lower() in name]
    if not names:
        sys.exit(f"compare: --filter {asked.filter!r} matches none of {', '.join(JOBS)}")
    run = run_jobs(names, asked.rounds, asked.seed, asked.scale)
    if asked.json:
        write_whole(asked.json, json.dumps(run, indent=1).encode() + b"\n")
    print(jobs_markdown(run))


def compare_suite(asked: argparse.Namespace) -> None:
    if asked.chart:
        from compare.chart import draw  # before the run, in case Matplotlib is missing
    if asked.load:
        run = load_run(asked.load)
    else:
        run = run_suite(
            asked.family, asked.filter, asked.peers + ["exact"] * asked.exact, asked.threads
        )
    if asked.json:
        write_whole(asked.json, json.dumps(run, indent=1).encode() + b"\n")
    print(markdown(run))
    if asked.chart:
        write_whole(asked.chart, draw(run, asked.chart.suffix[1:].lower()))


def main() -> None:
    asked = parse_arguments()
    if asked.climate:
        print(climate_markdown(asked.rounds, asked.scale))
    else:
        (compare_jobs if asked.jobs else compare_suite)(asked)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ImportError) as error:
        sys.exit(f"compare: {error}")
