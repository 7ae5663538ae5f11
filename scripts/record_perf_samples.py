#!/usr/bin/env python3
"""Records samples/perf afresh, with the figures of `perf report` in EXPECTED.tsv.

It needs perf, g++ and rustc, and works in /opt/demo/perf, whose name the samples hold.
"""

import gzip
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[1] / "samples" / "perf"
WORK = Path("/opt/demo/perf")

BUILDS = [
    "g++ -g -O0 -pthread kitchen.cpp -o kitchen",
    "g++ -g -O2 -pthread kitchen.cpp -o 'kitchen fast'",
    "rustc -g -O -C force-frame-pointers=yes kitchen.rs -o kitchen-rs",
    "cp 'kitchen fast' gone",
]
CLOCK = "-e cpu-clock -F 1000"
FAST = "'./kitchen fast' 300000 threads"
# The name, what `perf record` gets, and what `perf script` gets.
RECORDINGS = [
    ("flat", f"{CLOCK} {FAST}", "--header"),
    ("stacks", f"{CLOCK} -g ./kitchen 100000 threads", ""),
    ("lines", f"{CLOCK} -g ./kitchen 20000 threads", "-F +pid,+srcline,+period"),
    ("dwarf", f"{CLOCK} --call-graph dwarf {FAST}", "--no-inline"),
    ("dwarf-inlined", None, "--inline"),
    ("rust", f"{CLOCK} -g ./kitchen-rs 500000 threads", ""),
    ("two-events", f"{CLOCK} -e page-faults/period=7/ -g {FAST}", ""),
    ("tracepoint", "-e sched:sched_process_exec -e sched:sched_process_exit -g ./kitchen 1", ""),
    ("deleted", f"{CLOCK} -N sh -c 'exec 3<gone; rm gone; /proc/self/fd/3 99999'", ""),
]


def shell(command: str) -> bytes:
    return subprocess.run(command, shell=True, cwd=WORK, check=True, capture_output=True).stdout


def figures(options: str) -> Iterator[tuple[str, list[str]]]:
    """Each row of a report, with its event."""
    report = shell(f"perf report -i perf.data --stdio -g none --no-inline -t '\t' {options}")
    event = ""
    for line in report.decode().splitlines():
        if heading := re.match(r"# Samples: .* of event '(.*)'", line):
            event = heading[1]
        elif line.strip() and not line.startswith("#"):
            yield event, [cell.strip() for cell in line.split("\t")]


def symbol(cell: str) -> str:
    """`perf script` calls unknown what `perf report` lists by address."""
    name = cell[len("[.] ") :]
    return "[unknown]" if re.fullmatch(r"0x[0-9a-f]+|0{16}", name) else name


def expected(file: str) -> Iterator[str]:
    own: dict[tuple[str, str], int] = defaultdict(int)
    for event, (_, period, name) in figures("--no-children --show-total-period --sort sym"):
        own[event, symbol(name)] += int(period)
    children: dict[tuple[str, str], float] = defaultdict(float)
    for event, (share, *_, name) in figures("--children --sort sym"):
        children[event, symbol(name)] += float(share.rstrip("%"))
    for (event, name), percent in sorted(children.items()):
        yield f"{file}\t{event}\t{name}\t{own[event, name]}\t{percent:.2f}\n"


def main() -> None:
    shutil.copytree(SAMPLES / "programs", WORK, dirs_exist_ok=True)
    for build in BUILDS:
        shell(build)
    rows = ["file\tevent\tsymbol\tself_period\tchildren_percent\n"]
    for name, record, script in RECORDINGS:
        file = f"{name}.txt.gz"
        if record:
            shell(f"perf record -q -o perf.data {record}")
            rows.extend(expected(file))
        text = re.sub(
            rb"(?m)^(# hostname :).*", rb"\1 demo", shell(f"perf script -i perf.data {script}")
        )
        (SAMPLES / file).write_bytes(gzip.compress(text, mtime=0))
    (SAMPLES / "EXPECTED.tsv").write_text("".join(rows))


if __name__ == "__main__":
    main()
