"""Runs the commands with random options on samples, half of them damaged, for so many seconds.

A command may refuse its input. It must not crash, hang or stay silent about a refusal.
"""

import gzip
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LARGEST_SAMPLE = 400_000
LONGEST_RUN = 30

PATTERNS = ["main", "*", "*e*", "*a*", "*o?", "malloc", "*.c", "lib*", "(*)", "", "'", "?"]
NUMBERS = ["0", "1", "2", "5", "0.001", "100", "4294967296"]
GROUPS = ["thread", "package", "object", "file", "class", "label:route", "label:state"]
FOLDS = ["none", "recursion", "contexts", "templates", "stacks", "addresses", "time", "labels"]
VALUES = {
    "--time": ["..1ms", "1ms..", "0.1..0.5", "5ms..2s", "1ns..2ns", "9999min..", ".."],
    "--label": ["route=*", "state=*", "thread=*", "tid=*", "bytes=*1*", "="],
    "--part": ["1", "2", "1-2", "1,3", "2-4"],
    "--thread": ["*", "main", "1", "*1*", "*w*"],
    "--group": GROUPS,
    "--cluster": GROUPS,
    "--fold": FOLDS,
    "--event": ["Ir", "Samples", "peak", "leaked", "allocated", "Ir,Dr", "CEst", "off-cpu"],
    "--sort": ["self", "total", "calls", "name"],
    "--by": ["part", "thread", "process", "program", "object"],
    "--cost": ["caller", "object", "discard"],
    "--color": ["self", "total"],
    "--confidence": ["0", "50", "99.9"],
    "--unit": ["bytes", "ms", "cats"],
    "--base": ["other"],
    **dict.fromkeys(["--top", "--depth", "--max-nodes", "--fail-above", "--max-cost"], NUMBERS),
    **dict.fromkeys(["--threshold", "--node-threshold", "--edge-threshold", "--only"], NUMBERS),
}
# These read other files, or end the command before it reads any.
SKIPPED = {"--help", "--version", "--generate", "--output", "--from", "--files-from", "--symfs"}
COMMANDS = [*["report"] * 5, "diff", "diff", "html", "dot", "folded", "map", "pprof"]
COMMANDS += ["merge", "strip", "split", "any2callgrind"]


def samples() -> list[bytes]:
    def unpacked(path: Path) -> bytes:
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    endings = {".gz", ".callgrind", ".txt", ".gprof"}
    paths = sorted(path for path in (ROOT / "samples").rglob("*") if path.suffix in endings)
    contents = (unpacked(path) for path in paths if "misread" not in path.parts)
    return [it for it in contents if 0 < len(it) <= LARGEST_SAMPLE and it[:4] != b"PERF"]


def options_of(tools: str, command: str) -> dict[str, bool]:
    """Each with whether it takes a value, from the man page, which has them all."""
    page = subprocess.run([tools, command, "--generate", "man"], capture_output=True, check=True)
    text = page.stdout.decode().replace("\\-", "-")
    found = re.findall(r"\\fB(--[a-z-]+)\\fR( \[?\\fI)?", text)
    return {name: bool(value) for name, value in found if name not in SKIPPED}


def damaged(sample: bytes, chance: random.Random) -> bytes:
    pieces = re.split(rb"(\d+|\n)", sample)
    for _ in range(chance.choice([0, 0, 0, 1, 3, 20])):
        place, other = chance.randrange(len(pieces)), chance.choice(pieces)
        if pieces[place].isdigit():
            pieces[place] = chance.choice([b"0", b"1", b"%d" % 2**63, b"%d" % (2**32 - 1)])
        else:
            pieces[place] = chance.choice([b"", other])
    return b"".join(pieces)


def fill(folder: Path, sample: bytes, chance: random.Random) -> None:
    """Two files, and two suites with repeated runs."""
    runs = [f"{side}/{it}/run-{n}.callgrind" for side in "ab" for it in "xy" for n in range(2)]
    for name in ["in", "other", *runs]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(damaged(sample, chance) if "run-0" not in name else sample)


def arguments(command: str, options: dict[str, bool], chance: random.Random) -> list[str]:
    words = [command]
    for name in chance.sample(sorted(options), chance.choice([1, 1, 2, 2, 3, 4])):
        value = chance.choice(VALUES.get(name, PATTERNS))
        words.append(f"{name}={value}" if options[name] else name)
    if command == "diff":
        return words + chance.choice([["in", "other"], ["a/x", "b/x"], ["a", "b"]])
    return words + chance.choice([["in"], ["in"], ["in", "other"]])


def fault(line: list[str], folder: Path) -> str | None:
    try:
        ran = subprocess.run(
            line, cwd=folder, capture_output=True, timeout=LONGEST_RUN, check=False
        )
    except subprocess.TimeoutExpired:
        return "it hangs"
    is_sound = ran.returncode == 0 or ran.returncode in (1, 2) and ran.stderr
    return None if is_sound else f"status {ran.returncode}: {ran.stderr[-300:]!r}"


def main(seconds: float, tools: str) -> None:
    chance, end, inputs = random.Random(), time.monotonic() + seconds, samples()
    options = {command: options_of(tools, command) for command in COMMANDS}
    runs = findings = 0
    while time.monotonic() < end:
        with tempfile.TemporaryDirectory() as folder:
            fill(Path(folder), chance.choice(inputs), chance)
            for command in chance.sample(COMMANDS, 12):
                line, runs = arguments(command, options[command], chance), runs + 1
                if found := fault([tools, *line], Path(folder)):
                    findings += 1
                    kept = ROOT / "fuzz" / "artifacts" / "commands" / f"{Path(folder).name}-{runs}"
                    shutil.copytree(folder, kept)
                    print(f"in {kept}: {shlex.join(line)}: {found}", flush=True)
    print(f"{runs} runs, {findings} findings")
    sys.exit(findings > 0)


if __name__ == "__main__":
    main(float(sys.argv[1]), str(Path(sys.argv[2]).resolve()))
