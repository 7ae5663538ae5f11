"""Runs a command on each shape at two sizes, under a cap on memory, and prints how it grew."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import recordings
import shapes

CAP_IN_KILOBYTES = 1_000_000
ROUNDS = 3
REFUSED = 2


@dataclass
class Case:
    command: str
    label: str
    make: Callable[[Path, int], None]
    n: int
    may_refuse: bool = False


STRIP = "callgrind-strip --drop-function 'lib_*'"
CASES = [
    Case(STRIP, "n callers, n callbacks", shapes.callers_and_callbacks, 3000),
    Case(STRIP, "n call sites, n callbacks", shapes.call_sites_and_callbacks, 3000),
    Case(STRIP, "a chain of n that call back", shapes.library_chain, 3000),
    Case("callgrind-strip --mine", "a path of n folders", shapes.folders, 50_000),
    Case("callgrind-strip --drop-file '*x.c'", "a path of n folders", shapes.folders, 50_000),
    Case("callgrind-merge -d out --files-from", "n programs", shapes.many_programs, 1000),
    Case("callgrind-diff --fail-above 5 --json in", "n benchmarks", shapes.benchmarks, 1000),
    Case("callgrind-diff --fail-above 5 in", "n runs", shapes.repeated_runs, 1000),
    Case("callgrind-report --why leaf", "calls to all n of a chain", shapes.fan_into_chain, 10_000),
    Case(
        "callgrind-report --leaf leaf", "calls to all n of a chain", shapes.fan_into_chain, 10_000
    ),
    Case("callgrind2html", "a cycle of n functions", shapes.cycle, 10_000),
    Case("callgrind-report --focus f1", "a cycle of n functions", shapes.cycle, 10_000),
    Case("callgrind2map", "a name of n scopes", shapes.scopes, 50_000),
    Case("callgrind2map --group class", "a name of n scopes", shapes.scopes, 50_000),
    Case("fnccheck2callgrind", "n namesakes", shapes.namesakes, 2000),
    Case("callgrind-report --all --source", "n source files", shapes.source_files, 5000),
    Case("callgrind-report --source", "a source of n lines", shapes.long_source, 300_000),
    Case("perf2callgrind", "n events on 60 n stacks", shapes.events, 100, may_refuse=True),
    Case("callgrind2pprof", "a recursion n deep", recordings.recursion, 3000, may_refuse=True),
    Case("callgrind-diff in", "a chain of n", shapes.fan_into_chain, 10_000),
    Case("callgrind-report --hide 'f1*'", "a chain of n", shapes.fan_into_chain, 10_000),
    Case("callgrind-report --ignore f1", "a cycle of n functions", shapes.cycle, 10_000),
    Case("callgrind-report --part 1-9", "n dumps", recordings.dumps, 2000),
    Case("callgrind-report --timeline", "n dumps", recordings.dumps, 2000),
    *(
        Case(command, "n threads", recordings.threads, 5000)
        for command in [
            "callgrind-report --thread 'pool-1*'",
            "callgrind-report --time 0.1..",
            "callgrind-report --group thread",
            "callgrind-report --timeline",
            "callgrind-split --by thread -o out",
            "callgrind2html",
        ]
    ),
    Case("callgrind-report --label 'route=*1'", "n labels", recordings.labels, 10_000),
    Case("callgrind-report --group label:route", "n labels", recordings.labels, 10_000),
    Case("any2callgrind", "n waits in perf script", recordings.waits, 10_000),
    Case("any2callgrind", "n nested spans of a trace", recordings.trace, 10_000),
    Case("any2callgrind", "n stacks of stackprof", recordings.stackprof, 10_000),
    Case("any2callgrind", "n chunks of JFR", recordings.jfr, 20),
    Case("any2callgrind", "n stacks of heaptrack", recordings.heaptrack, 10_000),
    Case("any2callgrind", "n stacks of Massif", recordings.massif, 10_000),
    Case("any2callgrind", "n stacks of DHAT", recordings.dhat, 10_000),
]


@dataclass
class Result:
    seconds: float
    megabytes: float
    is_refused: bool


def run_once(case: Case, folder: Path) -> Result:
    script = f"ulimit -v {CAP_IN_KILOBYTES}; exec time -q -f %M -o peak {case.command} in"
    start = time.perf_counter()
    ran = subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    is_refused = case.may_refuse and ran.returncode == REFUSED
    if ran.returncode != 0 and not is_refused:
        raise SystemExit(f"{case.command} fails on {case.label}: {ran.stderr.decode()[-500:]}")
    return Result(seconds, int((folder / "peak").read_text()) * 1024 / 1e6, is_refused)


def run(case: Case, n: int) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        case.make(Path(folder), n)
        return min((run_once(case, Path(folder)) for _ in range(ROUNDS)), key=lambda it: it.seconds)


def print_table() -> None:
    print("| Command | Input | n | Time at 10 n | Memory at n | Memory at 10 n |")
    print("| --- | --- | --: | --: | --: | --: |")
    for case in CASES:
        small, large = run(case, case.n), run(case, 10 * case.n)
        factor = "refused" if large.is_refused else f"× {large.seconds / small.seconds:.1f}"
        memory = f"{small.megabytes:.0f} MB | {large.megabytes:.0f} MB"
        print(f"| `{case.command}` | {case.label} | {case.n:,} | {factor} | {memory} |", flush=True)
