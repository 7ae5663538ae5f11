"""The inputs of the benchmark. Each is made once, and kept in target/bench."""

import random
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "target" / "bench"

WORKLOAD = """
import argparse, asyncio, decimal, email.message, http.client, json, pydoc, re, sqlite3, unittest
import xml.dom.minidom
xml.dom.minidom.parseString("<a><b c='d'/></a>").toprettyxml()
sqlite3.connect(":memory:").execute("select 1 + 1").fetchall()
asyncio.run(asyncio.sleep(0))
rows = [{"id": n, "name": f"row {n}", "tags": list("abc")} for n in range(500)]
text = json.dumps(rows)
assert len(re.findall(r"row (\\d+)", text)) == len(json.loads(text))
sorted(rows, key=lambda row: decimal.Decimal(row["id"]) / 7)
"""


def made(name: str, make: Callable[[Path], None]) -> Path:
    path = FOLDER / name
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        unfinished = FOLDER / f".{name}"
        make(unfinished)
        unfinished.rename(path)
    return path


def recorded(name: str, *options: str) -> Path:
    """Callgrind on Debian's Python."""

    def record(path: Path) -> None:
        valgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={path}", *options]
        command = [*valgrind, "/usr/bin/python3", "-c", WORKLOAD]
        subprocess.run(command, check=True, stderr=subprocess.DEVNULL)

    return made(name, record)


def instructions() -> Path:
    options = ["--dump-instr=yes", "--collect-jumps=yes", "--cache-sim=yes", "--separate-callers=3"]
    return recorded("instructions.callgrind", *options)


def callers() -> Path:
    return recorded("callers.callgrind", "--separate-callers=8")


def tenfold(source: Path) -> Path:
    """Ten copies, each with functions of its own, so that nothing adds up."""

    def copy(path: Path) -> None:
        text = source.read_bytes()
        definition = re.compile(rb"^([cj]?fn=\(\d+\) )", re.MULTILINE)
        with path.open("wb") as output:
            for number in range(10):
                output.write(definition.sub(rb"\g<1>c%d_" % number, text))

    return made(f"tenfold-{source.name}", copy)


def opreport(megabytes: int) -> Path:
    """A system-wide `opreport -gdf`: forty programs, with their own code and a shared library."""

    def write(path: Path) -> None:
        chance = random.Random(1)
        with path.open("w") as output:
            output.write(
                "CPU: Core 2, speed 2400 MHz (estimated)\n"
                "Counted CPU_CLK_UNHALTED events (Clock cycles when not halted) with a unit mask"
                " of 0x00 (Unhalted core cycles) count 100000\n"
                "vma      samples  %        linenr info                 image name"
                "               app name                 symbol name\n"
            )
            number = 0
            while output.tell() < megabytes * 1_000_000:
                number += 1
                program = f"/usr/bin/program{chance.randrange(40):02}"
                image = chance.choice([program, "/usr/lib/libshared.so.1"])
                file, start = f"/usr/src/project/module{number % 500}.c", 0x400000 + number * 512
                counts = [chance.randrange(1, 200) for _ in range(chance.randrange(1, 30))]
                output.write(
                    f"{start:08x} {sum(counts):<8}  0.0100  {file}:10 {image:<24} {program:<24}"
                    f" function_{number}\n"
                )
                for row, count in enumerate(counts):
                    share = 100 * count / sum(counts)
                    output.write(
                        f"  {start + 4 * row:08x} {count:<8} {share:7.4f}  {file}:{10 + row // 2}\n"
                    )

    return made(f"opreport-{megabytes}.txt", write)


def perf_script() -> Path:
    """The shop sample's program under `perf record -g`."""

    def record(path: Path) -> None:
        program, data, shop = FOLDER / "shop", FOLDER / "perf.data", ROOT / "samples" / "shop"
        sources = [shop / "app.cpp", shop / "lib.cpp"]
        subprocess.run(["g++", "-g", *sources, "-o", program], check=True)
        perf = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "20000", "-g", "-o", str(data)]
        subprocess.run([*perf, program, "1000000", "6000000"], check=True, capture_output=True)
        with path.open("wb") as output:
            subprocess.run(["perf", "script", "-i", data], check=True, stdout=output)

    return made("perf.txt", record)


def xdebug_stream(megabytes: int) -> str:
    """A shell command that prints a block for each invocation of 300 functions, as Xdebug does."""

    def write_head(path: Path) -> None:
        names = "".join(
            f"fl=({n}) /srv/app/file{n}.php\nfn=({n}) C{n}->run\n" for n in range(1, 301)
        )
        path.write_text(
            "version: 1\ncreator: xdebug 3.2.0 (PHP 8.2.7)\ncmd: /srv/app/index.php\npart: 1\n"
            f"positions: line\n\nevents: Time_(10ns) Memory_(bytes)\n\n{names}"
        )

    def write_blocks(path: Path) -> None:
        chance = random.Random(2)
        with path.open("w") as output:
            while output.tell() < 10_000_000:
                n = chance.randrange(1, 301)
                output.write(f"fl=({n})\nfn=({n})\n{n} {chance.randrange(5000)} 32\n")
                for callee in range(n + 1, min(n + chance.randrange(4), 300)):
                    output.write(
                        f"cfl=({callee})\ncfn=({callee})\ncalls=1 0 0\n"
                        f"{callee} {chance.randrange(90000)} 64\n"
                    )
                output.write("\n")

    head, blocks = made("xdebug-head.txt", write_head), made("xdebug-blocks.txt", write_blocks)
    repeated = f"for _ in $(seq {megabytes // 10}); do cat '{blocks}'; done"
    return f"{{ cat '{head}'; {repeated}; echo 'summary: 1 1'; }}"
