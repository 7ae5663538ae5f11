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

import inputs

PEERS = {
    "time": "apt-get install time",
    "valgrind": "apt-get install valgrind",
    "perf": "apt-get install linux-perf",
    "op2calltree": "apt-get install kcachegrind-converters",
    "go": "apt-get install golang-go",
    "gprof2dot": "pip install gprof2dot",
    "inferno-collapse-perf": "cargo install inferno",
}
ON_CALLGRIND_FILES = [
    "callgrind-report",
    "callgrind2dot",
    "callgrind2folded",
    "callgrind2map",
    "callgrind-merge",
    "callgrind-strip",
    "callgrind-split",
]
SECONDS_PER_ROW = 10
FEWEST_ROUNDS = 5


@dataclass
class Row:
    command: str
    peer: str
    source: Path | str
    """A file for standard input, or a shell command that prints the input."""
    label: str
    megabytes: float


def of_file(command: str, peer: str, path: Path, label: str) -> Row:
    return Row(command, peer, path, label, path.stat().st_size / 1e6)


def rows() -> Iterator[Row]:
    profiles = {"instructions": inputs.instructions(), "callers": inputs.callers()}
    for label, path in profiles.items():
        for command in ON_CALLGRIND_FILES:
            yield of_file(command, "md5sum", path, label)
        yield of_file("callgrind-report", "callgrind_annotate /dev/stdin", path, label)
        yield of_file("callgrind2dot", "gprof2dot -f callgrind", path, label)
    for label, path in profiles.items():
        for command in ["callgrind-report", "callgrind2dot", "callgrind-merge", "callgrind-strip"]:
            yield of_file(command, "md5sum", inputs.tenfold(path), f"{label} × 10")
    yield of_file("op2callgrind", "op2calltree", inputs.opreport(30), "opreport")
    yield of_file("op2callgrind", "md5sum", inputs.opreport(30), "opreport")
    yield of_file("op2callgrind", "md5sum", inputs.opreport(300), "opreport × 10")
    yield of_file("perf2callgrind", "inferno-collapse-perf", inputs.perf_script(), "perf script")
    yield Row("callgrind-merge", "md5sum", inputs.xdebug_stream(1000), "Xdebug, piped", 1000)
    pprof = "go tool pprof -top /dev/stdin"
    yield of_file("callgrind-report", pprof, inputs.pprof(100_000), "pprof, 100,000 stacks")


def run(command: list[str], source: Path | str) -> float:
    """The seconds that a command takes in an empty directory."""
    with tempfile.TemporaryDirectory() as folder, open(os.devnull, "wb") as nowhere:
        feeder = None
        if isinstance(source, str):
            feeder = subprocess.Popen(["bash", "-c", source], stdout=subprocess.PIPE)
        with feeder.stdout if feeder and feeder.stdout else open(source, "rb") as stream:
            start = time.perf_counter()
            subprocess.run(
                command, stdin=stream, stdout=nowhere, stderr=nowhere, cwd=folder, check=True
            )
            seconds = time.perf_counter() - start
        if feeder:
            feeder.wait()
        return seconds


def peak_megabytes(command: str, source: Path | str) -> float:
    with tempfile.NamedTemporaryFile("r") as report:
        run(["time", "-f", "%M", "-o", report.name, *command.split()], source)
        return int(report.read()) * 1024 / 1e6


def as_factor(ratio: float) -> str:
    return f"× {ratio:.1f}" if ratio >= 1 else f"÷ {1 / ratio:.1f}"


def measure(row: Row) -> str:
    """Takes turns, so that both meet the same load."""
    ours: list[float] = []
    theirs: list[float] = []
    while len(ours) < FEWEST_ROUNDS or sum(ours + theirs) < SECONDS_PER_ROW:
        ours.append(run(row.command.split(), row.source))
        theirs.append(run(row.peer.split(), row.source))
    memory = peak_megabytes(row.command, row.source)
    cells = [
        f"`{row.command}`",
        f"{row.label}, {row.megabytes:.0f} MB",
        f"`{row.peer.removeprefix('go tool ').split()[0]}`",
        as_factor(min(ours) / min(theirs)),
        as_factor(median(ours) / median(theirs)),
        f"{memory:.0f} MB",
        f"{memory / row.megabytes:.2f}",
        f"{peak_megabytes(row.peer, row.source):.0f} MB",
    ]
    return f"| {' | '.join(cells)} |"


def main(words: list[str]) -> None:
    os.environ["PATH"] = f"{inputs.ROOT / 'target' / 'release'}{os.pathsep}{os.environ['PATH']}"
    missing = [f"  {how}" for peer, how in PEERS.items() if not shutil.which(peer)]
    if missing:
        sys.exit("\n".join(["The benchmark needs more programs:", *missing]))
    print("| Command | Input | Peer | Best time | Median time | Peak memory | ÷ input | Peer's memory |")
    print("| --- | --- | --- | --: | --: | --: | --: | --: |")
    for row in rows():
        if not words or any(word in f"{row.command} {row.peer} {row.label}" for word in words):
            print(measure(row), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
