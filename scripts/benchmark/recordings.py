"""Recordings of each kind, in which everything that can differ does.

Each function fills an empty folder, in which the file `in` is the profile.
"""

import gzip
import json
from pathlib import Path

from inputs import ROOT, message, varint


def write_json(folder: Path, document: object) -> None:
    (folder / "in").write_text(json.dumps(document))


def recursion(folder: Path, n: int) -> None:
    """A `.cpuprofile` with cost at each level."""
    frame = {"callFrame": {"functionName": "f"}, "hitCount": 1}
    nodes = [{"id": i, **frame, "children": [i + 1] * (i + 1 < n)} for i in range(n)]
    write_json(folder, {"nodes": nodes})


def dumps(folder: Path, n: int) -> None:
    trigger = "desc: Trigger: --dump-every-bb=1"
    parts = (
        f"part: {i + 1}\n{trigger}\nevents: Ir\nfn=f{i}\n1 {i + 1}\ntotals: {i + 1}\n"
        for i in range(n)
    )
    (folder / "in").write_text("".join(["creator: callgrind-3.19.0\npid: 7\ncmd: app\n", *parts]))


def threads(folder: Path, n: int) -> None:
    def sample(i: int) -> str:
        heading = f"pool-{i % n} 7/{8 + i % n} {1 + i / 1000:.6f}: 1000000 cpu-clock:"
        return f"{heading}\n\t10 f{i % n}+0x1 (/app)\n\t20 main+0x1 (/app)\n\n"

    (folder / "in").write_text("".join(map(sample, range(4 * n))))


def waits(folder: Path, n: int) -> None:
    def switch(i: int, time: float, before: int, after: int) -> str:
        fields = f"prev_comm=t prev_pid={before} prev_prio=120 prev_state=S ==> next_comm=t"
        heading = f"t {before} [000] {time:.6f}: sched:sched_switch: {fields} next_pid={after}"
        return f"{heading} next_prio=120\n\t10 f{i}+0x1 (/app)\n\n"

    switches = (switch(i, 1 + i / 1000, 8 + i % n, 8 + (i + 1) % n) for i in range(2 * n))
    (folder / "in").write_text("".join(switches))


def labels(folder: Path, n: int) -> None:
    """A pprof profile."""
    strings = ["", "samples", "count", "main", "route", *map(str, range(n))]
    label = [message([(1, 4), (2, 5 + i)]) for i in range(n)]
    fields = [(1, message([(1, 1), (2, 2)]))]
    fields += [(2, message([(1, varint(1)), (2, varint(1)), (3, it)])) for it in label]
    fields += [(4, message([(1, 1), (4, message([(1, 1)]))])), (5, message([(1, 1), (2, 3)]))]
    (folder / "in").write_bytes(message(fields + [(6, text.encode()) for text in strings]))


def trace(folder: Path, n: int) -> None:
    spans = [{"name": f"f{i}", "ph": "X", "ts": i, "dur": 2 * (n - i)} for i in range(n)]
    write_json(folder, {"traceEvents": spans})


def stackprof(folder: Path, n: int) -> None:
    frames = {i: {"name": f"f{i}", "samples": 1, "total_samples": 1} for i in range(1, n + 1)}
    frames[0] = {"name": "main", "samples": 0, "total_samples": n}
    raw = [number for i in range(1, n + 1) for number in [2, 0, i, 1]]
    heading = {"version": 1.2, "mode": "cpu", "interval": 1000, "samples": n, "gc_samples": 0}
    write_json(folder, {**heading, "missed_samples": 0, "frames": frames, "raw": raw})


def jfr(folder: Path, n: int) -> None:
    chunk = gzip.decompress((ROOT / "samples" / "languages" / "stone.jfr.gz").read_bytes())
    (folder / "in").write_bytes(chunk * n)


def heaptrack(folder: Path, n: int) -> None:
    """Each stack is one deeper than the last, and its block makes a new peak."""

    def block(i: int) -> str:
        name, ids = f"f{i}", f"i {i:x} 1 {i + 1:x}\nt {i:x} {i - 1:x}\n"
        return f"s {len(name):x} {name}\n{ids}a 10 {i:x}\n+ {i - 1:x}\nc {i:x}\n"

    blocks = map(block, range(1, n + 1))
    (folder / "in").write_text("".join(["v 10400 3\nX ./app\ns 4 /app\n", *blocks]))


def massif(folder: Path, n: int) -> None:
    heading = "desc: (none)\ncmd: ./app\ntime_unit: i\n#-----------\nsnapshot=0\n#-----------\n"
    sizes = f"time=1\nmem_heap_B={8 * n}\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n"
    root = f"n{n}: {8 * n} (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n"
    nodes = (f" n0: 8 0x{i + 1:X}: f{i} (a.c:{i + 1})\n" for i in range(n))
    (folder / "in").write_text("".join([heading, sizes, root, *nodes]))


def dhat(folder: Path, n: int) -> None:
    figures = {"tb": 8, "tbk": 1, "tl": 5, "mb": 8, "mbk": 1, "gb": 8, "gbk": 1, "eb": 0, "ebk": 0}
    heading = {"dhatFileVersion": 2, "mode": "heap", "verb": "Allocated", "bklt": True}
    run = {"bkacc": False, "tu": "instrs", "cmd": "./app", "pid": 7, "te": 9, "tg": 5}
    points = [{**figures, "fs": [i + 1]} for i in range(n)]
    frames = ["[root]", *(f"0x{i + 1:X}: f{i} (a.c:{i + 1})" for i in range(n))]
    write_json(folder, {**heading, **run, "pps": points, "ftbl": frames})
