"""Runs each command beside its peer, and prints their ratio and its peak memory as a table."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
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
    "inferno-collapse-perf": "cargo install inferno",
    "samply": "cargo install --locked samply",
}
ON_CALLGRIND_FILES = [
    "callgrind-report",
    "callgrind2dot",
    "callgrind2folded",
    "callgrind2map",
    "callgrind2html",
    "callgrind-merge",
    "callgrind-strip",
    "callgrind-split",
]
COMMANDS = inputs.ROOT / "target" / "release"
ONE_CORE = "taskset -c 0"
SECONDS_PER_ROW = 10
FEWEST_ROUNDS = 5
LONGEST_ROW = 40


@dataclass
class Row:
    command: str
    peer: str
    source: Path | str
    """A file for standard input, or a shell command that prints the input."""
    label: str
    megabytes: float
    source_of_peer: Path | None = None
    """Where the peer reads another file."""

    def title(self) -> str:
        return f"{without_files(self.command)} {without_files(self.peer)} {self.label}"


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
    for label, path in profiles.items():
        yield of_file("callgrind-report --mine", "md5sum", path, label)
        for option in ["focus", "ignore"]:
            command = f"callgrind-report --{option} malloc"
            yield of_file(command, "callgrind-report --mine", path, label)
    copies = " ".join([str(profiles["callers"])] * 8)
    size = 8 * profiles["callers"].stat().st_size / 1e6
    for command in ["callgrind-report", "callgrind-merge"]:
        line = f"{command} {copies}"
        yield Row(line, f"{ONE_CORE} {line}", Path(os.devnull), "callers, 8 files", size)
    plain = inputs.recorded("plain.callgrind")
    line = f"callgrind-diff --fail-above 2 {inputs.suite(plain, 200)} {inputs.suite(plain, 200)}"
    size = 400 * plain.stat().st_size / 1e6
    for peer in [f"{ONE_CORE} {line}", f"callgrind-diff --fail-above 2 {plain} {plain}"]:
        yield Row(line, peer, Path(os.devnull), "200 benchmarks", size)
    packed = inputs.gzipped(profiles["instructions"])
    yield of_file("callgrind-report", "gzip -dc", packed, "instructions, gzipped")
    yield of_file("op2callgrind", "op2calltree", inputs.opreport(30), "opreport")
    yield of_file("op2callgrind", "md5sum", inputs.opreport(30), "opreport")
    yield of_file("op2callgrind", "md5sum", inputs.opreport(300), "opreport × 10")
    yield of_file("perf2callgrind", "inferno-collapse-perf", inputs.perf_script(), "perf script")
    for label, how in [("DWARF", "dwarf"), ("frame pointers", "fp")]:
        path = inputs.perf_data(how, "-F", "999", "--call-graph", how)
        for peer in [f"perf script -F +srcline -i {path}", f"samply import -s {path}"]:
            yield of_file(f"perf2callgrind {path}", peer, path, f"perf.data, {label}")
    runs = [inputs.perf_data(f"run-{run}", "-g", seconds=1) for run in range(100)]
    all_runs, size = " ".join(map(str, runs)), sum(run.stat().st_size for run in runs) / 1e6
    merges = [f"callgrind-merge {files}" for files in [all_runs, runs[0]]]
    yield Row(merges[0], merges[1], Path(os.devnull), "perf.data, 100 runs against one", size)
    yield Row("callgrind-merge", "md5sum", inputs.xdebug_stream(1000), "Xdebug, piped", 1000)
    pprof = "go tool pprof -top /dev/stdin"
    yield of_file("callgrind-report", pprof, inputs.pprof(100_000), "pprof, 100,000 stacks")
    events = "jdk.ExecutionSample,jdk.ObjectAllocationSample"
    jfr, printer = inputs.jfr(), f"jfr print --stack-depth 2048 --events {events}"
    yield of_file("callgrind-report", f"{printer} {jfr}", jfr, "JFR")
    for label, path in [("allocations", inputs.allocations()), ("Python", inputs.python_heap())]:
        yield of_file("callgrind-report", f"heaptrack_print {path}", path, f"heaptrack, {label}")
    # Both keep nearly all stacks, which leaves most to rebuild.
    for selection in ["--focus p0.F0", "--ignore p1.F1"]:
        command, stacks = f"callgrind-report {selection}", inputs.pprof(100_000)
        yield of_file(command, "callgrind-report", stacks, "pprof, 100,000 stacks")
    for selection in ["--focus lookup", "--ignore lookup"]:
        command = f"callgrind-report {selection}"
        yield of_file(command, "callgrind-report", inputs.perf_script(), "perf script")
    questions = ["", " --thread pool-*", " --time 10..200", " --group thread", " --timeline"]
    for command in [*(f"callgrind-report{question}" for question in questions), "perf2callgrind"]:
        row = of_file(command, command, inputs.million_samples(2000), "2,000 threads")
        yield replace(row, source_of_peer=inputs.million_samples(1))
    page, stacks = "callgrind2html", inputs.many_stacks(2000)
    row = of_file(page, page, stacks, "200,000 stacks, 2,000 threads")
    yield replace(row, source_of_peer=inputs.many_stacks(1))
    yield of_file(page, "callgrind-report --mine", stacks, "200,000 stacks, 2,000 threads")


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


def without_files(command: str) -> str:
    return " ".join(word for word in command.split() if "/" not in word and word != "-i")


def measure(row: Row) -> str:
    """Takes turns, so that both meet the same load."""
    ours: list[float] = []
    theirs: list[float] = []
    while sum(ours + theirs) < (SECONDS_PER_ROW if len(ours) >= FEWEST_ROUNDS else LONGEST_ROW):
        ours.append(run(row.command.split(), row.source))
        theirs.append(run(row.peer.split(), row.source_of_peer or row.source))
    memory = peak_megabytes(row.command, row.source)
    cells = [
        f"`{without_files(row.command)}`",
        f"{row.label}, {row.megabytes:.{int(row.megabytes < 1)}f} MB",
        "the same on one thread"
        if row.source_of_peer
        else f"`{without_files(row.peer).removeprefix('go tool ')}`",
        as_factor(min(ours) / min(theirs)),
        as_factor(median(ours) / median(theirs)),
        f"{memory:.0f} MB",
        f"{memory / row.megabytes:.2f}",
        f"{peak_megabytes(row.peer, row.source_of_peer or row.source):.0f} MB",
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
        print("| Command | Input | Peer | Best time | Median time | Memory | ÷ input | Peer's |")
        print("| --- | --- | --- | --: | --: | --: | --: | --: |")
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
