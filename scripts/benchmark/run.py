"""Runs each command beside its peer, and prints their ratio and its peak memory as a table."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import browse
import growth
import inputs

PEERS = {
    "time": "apt-get install time",
    "callgrind_annotate": "apt-get install valgrind",
    "perf": "apt-get install linux-perf",
    "op2calltree": "apt-get install kcachegrind-converters",
    "go": "apt-get install golang-go",
    "jfr": "apt-get install default-jdk-headless",
    "heaptrack_print": "apt-get install heaptrack",
    "gprof2dot": "pip install gprof2dot",
}
COMMANDS = inputs.ROOT / "target" / "release"
SECONDS_PER_ROW = 10
FEWEST_ROUNDS = 5
LONGEST_ROW = 40


@dataclass
class Row:
    command: str
    peer: str
    source: Path
    label: str

    def title(self) -> str:
        return f"{without_files(self.command)} {without_files(self.peer)} {self.label}"


def rows() -> Iterator[Row]:
    yield Row("op2callgrind", "op2calltree", inputs.opreport(30), "opreport")
    profiles = {"instructions": inputs.instructions(), "callers": inputs.callers()}
    for label, path in profiles.items():
        for command in ["callgrind-report", "callgrind-merge", "callgrind-strip"]:
            yield Row(command, "md5sum", path, label)
    callers = profiles["callers"]
    yield Row("callgrind-report", "callgrind_annotate /dev/stdin", callers, "callers")
    yield Row("callgrind2dot", "gprof2dot -f callgrind", callers, "callers")
    yield Row("callgrind-report --focus malloc", "md5sum", callers, "callers")
    yield Row("callgrind2html", "md5sum", callers, "callers")
    yield Row("callgrind-report --timeline", "md5sum", inputs.million_samples(2000), "threads")
    data = inputs.perf_data()
    yield Row(f"perf2callgrind {data}", f"perf script -F +srcline -i {data}", data, "perf.data")
    yield Row("callgrind-report", "go tool pprof -top /dev/stdin", inputs.pprof(100_000), "pprof")
    events = "jdk.ExecutionSample,jdk.ObjectAllocationSample"
    jfr, printer = inputs.jfr(), f"jfr print --stack-depth 2048 --events {events}"
    yield Row("callgrind-report", f"{printer} {jfr}", jfr, "JFR")
    heap = inputs.python_heap()
    yield Row("callgrind-report", f"heaptrack_print {heap}", heap, "heaptrack")


def run(command: list[str], source: Path) -> float:
    """The seconds that a command takes in an empty directory."""
    nowhere = subprocess.DEVNULL
    with tempfile.TemporaryDirectory() as folder, source.open("rb") as stream:
        start = time.perf_counter()
        subprocess.run(
            command, stdin=stream, stdout=nowhere, stderr=nowhere, cwd=folder, check=True
        )
        return time.perf_counter() - start


def peak_megabytes(command: str, source: Path) -> float:
    with tempfile.NamedTemporaryFile("r") as report:
        run(["time", "-f", "%M", "-o", report.name, *command.split()], source)
        return int(report.read()) * 1024 / 1e6


def as_factor(ratio: float) -> str:
    return f"× {ratio:.1f}" if ratio >= 1 else f"÷ {1 / ratio:.1f}"


def without_files(command: str) -> str:
    return " ".join(word for word in command.split() if "/" not in word and word != "-i")


def measure(row: Row) -> str:
    """Takes turns, so that both meet the same load."""
    ours: list[float] = []
    theirs: list[float] = []
    while sum(ours + theirs) < (SECONDS_PER_ROW if len(ours) >= FEWEST_ROUNDS else LONGEST_ROW):
        ours.append(run(row.command.split(), row.source))
        theirs.append(run(row.peer.split(), row.source))
    cells = [
        f"`{without_files(row.command)}`",
        f"{row.label}, {row.source.stat().st_size / 1e6:.0f} MB",
        f"`{without_files(row.peer).removeprefix('go tool ')}`",
        as_factor(median(ours) / median(theirs)),
        f"{peak_megabytes(row.command, row.source):.0f} MB",
        f"{peak_megabytes(row.peer, row.source):.0f} MB",
    ]
    return f"| {' | '.join(cells)} |"


def main(words: list[str]) -> None:
    os.environ["PATH"] = f"{COMMANDS}{os.pathsep}{os.environ['PATH']}"
    chosen = [row for row in rows() if not words or any(word in row.title() for word in words)]
    needed = {"time"} | {row.peer.split()[0] for row in chosen}
    missing = [f"  {PEERS.get(peer, peer)}" for peer in sorted(needed) if not shutil.which(peer)]
    if missing:
        sys.exit("\n".join(["The benchmark needs more programs:", *missing]))
    if chosen:
        print("| Command | Input | Peer | Time | Memory | Peer's |")
        print("| --- | --- | --- | --: | --: | --: |")
    for row in chosen:
        print(measure(row), flush=True)
    if not words or "growth" in words:
        print()
        growth.print_table()
    if not words or "terminal" in words:
        print()
        browse.print_table()
    if not words or "page" in words:
        print(flush=True)
        web = inputs.ROOT / "web"
        subprocess.run(["npm", "ci", "--silent"], cwd=web, check=True)
        os.environ["COMMANDS"] = str(COMMANDS)
        pages = {
            "A million samples, 1 thread": inputs.many_stacks(1),
            "A million samples, 2,000 threads": inputs.many_stacks(2000),
            "callers": inputs.callers(),
        }
        titles_and_paths = [str(word) for pair in pages.items() for word in pair]
        subprocess.run(["node", "test/measure.js", *titles_and_paths], cwd=web, check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
