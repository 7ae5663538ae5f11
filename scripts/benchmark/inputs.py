"""The inputs of the benchmark. Each is made once, and kept in target/bench."""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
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


def made(name: str, make: Callable[[Path], object]) -> Path:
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


def million_samples(threads: int) -> Path:
    """The text of `perf script`: the same samples on 500 stacks, dealt out to a pool of threads."""

    def write(path: Path) -> None:
        chance = random.Random(1)
        stacks = [
            "".join(
                f"\t{4096 * function:x} f{function}+0x1 (/opt/app)\n"
                for function in [*chance.sample(range(1, 300), 4), 0]
            )
            for _ in range(500)
        ]
        with path.open("w") as output:
            for number in range(1_000_000):
                thread, time = chance.randrange(2000) % threads, 100 + number / 4000
                output.write(f"pool-{thread} 7/{8 + thread} {time:.6f}: 250000 cpu-clock:\n")
                output.write(f"{chance.choice(stacks)}\n")

    return made(f"threads-{threads}.txt", write)


def many_stacks(threads: int) -> Path:
    """The text of `perf script`: a million samples with uneven periods, on 200,000 stacks.

    Those are shaped as in `pprof`. Each tenth function is of the C library.
    """

    def write(path: Path) -> None:
        chance = random.Random(4)
        functions, weights = 5000, [70, 15, 8, 5, 2]
        callees = [[chance.randrange(functions) for _ in weights] for _ in range(functions)]
        objects = ["/opt/app"] * 9 + ["/lib/libc.so.6"]
        frames = [f"\t1 f{n} ({objects[n % 10]})\n" for n in range(functions)]
        distinct: dict[str, None] = {}
        while len(distinct) < 200_000:
            stack = [0]
            for site in chance.choices(range(len(weights)), weights, k=chance.randint(9, 29)):
                stack.append(callees[stack[-1]][site])
            distinct["".join(frames[function] for function in reversed(stack))] = None
        stacks = list(distinct) * 5
        chance.shuffle(stacks)
        with path.open("w") as output:
            for number, text in enumerate(stacks):
                thread, period = chance.randrange(2000) % threads, chance.randint(700_000, 760_000)
                time = 100 + number / 4000 + chance.random() / 100_000
                output.write(f"pool-{thread} 7/{8 + thread} {time:.6f}: {period} cycles:\n{text}\n")

    return made(f"many-stacks-{threads}.txt", write)


def perf_data() -> Path:
    """A run of the Python that runs this script, which should have debug information."""

    def record(path: Path) -> None:
        start = "import time\nend = time.time() + 3"
        loop = f"{start}\nwhile time.time() < end: exec({WORKLOAD!r})"
        options = ["-F", "999", "--call-graph", "dwarf"]
        perf = ["perf", "record", "-q", "-N", "-e", "cpu-clock", *options, "-o", str(path)]
        subprocess.run([*perf, sys.executable, "-c", loop], check=True)

    return made("dwarf.data", record)


def jfr() -> Path:
    """Java's compiler on generated classes, with a sample each millisecond."""

    def record(path: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            body = "return java.util.stream.Stream.of(a).map(it -> it + 1).toList().size();"
            methods = "".join(f"int m{n}(int a) {{ {body} }}" for n in range(100))
            sources = [Path(folder, f"C{n}.java") for n in range(150)]
            for source in sources:
                source.write_text(f"class {source.stem} {{ {methods} }}")
            settings = f"settings=profile,filename={path},+jdk.ExecutionSample#period=1ms"
            options = [f"StartFlightRecording={settings}", "FlightRecorderOptions:stackdepth=2048"]
            command = ["javac", *(f"-J-XX:{option}" for option in options), *map(str, sources)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    return made("javac.jfr", record)


def python_heap() -> Path:
    """An interpreter, which has a new stack for every few blocks."""
    script = made("workload.py", lambda path: path.write_text(WORKLOAD))

    def record(path: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            recorder = ["heaptrack", "-o", f"{folder}/heap", "/usr/bin/python3", str(script)]
            environment = {**os.environ, "PYTHONMALLOC": "malloc"}
            subprocess.run(recorder, check=True, capture_output=True, env=environment)
            shutil.move(f"{folder}/heap.zst", path)

    return made("python.zst", record)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(fields: Iterable[tuple[int, int | bytes]]) -> bytes:
    """A protocol buffer, from the number and value of each field."""
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def pprof(stacks: int) -> Path:
    """Distinct stacks, 10 to 30 deep, in 5,000 functions that each make five unequal calls."""

    def write(path: Path) -> None:
        chance = random.Random(3)
        functions, weights = 5000, [70, 15, 8, 5, 2]
        sites = range(len(weights))
        callees = [[chance.randrange(functions) for _ in sites] for _ in range(functions)]

        def location(function: int, site: int) -> int:
            return 1 + function * len(sites) + site

        distinct: dict[bytes, int] = {}
        while len(distinct) < stacks:
            function, ids = 0, []
            for site in chance.choices(sites, weights, k=chance.randint(10, 30)):
                ids.append(location(function, site))
                function = callees[function][site]
            distinct[b"".join(map(varint, reversed(ids)))] = chance.randint(1, 9)

        strings = ["", "samples", "count", "cpu", "nanoseconds", "/srv/app"]
        fields = [(1, message([(1, 1), (2, 2)])), (1, message([(1, 3), (2, 4)]))]
        for stack, count in distinct.items():
            fields.append((2, message([(1, stack), (2, varint(count) + varint(count * 10**7))])))
        fields.append((3, message([(1, 1), (3, 1 << 32), (5, 5), (7, 1)])))
        for function in range(functions):
            for site in sites:
                line, at = message([(1, function + 1), (2, 10 + site)]), location(function, site)
                fields.append((4, message([(1, at), (2, 1), (3, at * 16), (4, line)])))
            name = len(strings)
            fields.append((5, message([(1, function + 1), (2, name), (4, name + 1)])))
            strings += [f"app/p{function % 200}.F{function}", f"/src/p{function % 200}/code.go"]
        path.write_bytes(message(fields + [(6, text.encode()) for text in strings]))

    return made(f"stacks-{stacks}.pb", write)
