"""Inputs on which a careless program takes time or memory in the square of their size.

Each function fills an empty folder, in which the file `in` is the profile.
"""

from collections.abc import Iterable
from pathlib import Path


def write(folder: Path, blocks: Iterable[str]) -> None:
    (folder / "in").write_text("events: X\n" + "".join(blocks))


def call(callee: str, cost: int, line: int = 1) -> str:
    return f"cfn={callee}\ncalls={cost} 1\n{line} {cost}\n"


def each_with_callbacks(n: int) -> Iterable[str]:
    for i in range(n):
        yield f"fn=lib_each\n1 10\n{call(f'callback{i}', 10_000)}fn=callback{i}\n1 10000\n"


def callers_and_callbacks(folder: Path, n: int) -> None:
    callers = (f"fn=caller{i}\n1 1\n{call('lib_each', 10_010)}" for i in range(n))
    write(folder, [*callers, *each_with_callbacks(n)])


def call_sites_and_callbacks(folder: Path, n: int) -> None:
    sites = (call("lib_each", 10_010, line=i + 1) for i in range(n))
    write(folder, ["fn=main\n", *sites, *each_with_callbacks(n)])


def library_chain(folder: Path, n: int) -> None:
    """Each link has a caller and a callback of its own, and calls the next."""

    def link(i: int) -> str:
        onward = call(f"lib_{i + 1}", 10_000 * (n - i - 1)) if i + 1 < n else ""
        entry = f"fn=caller{i}\n{call(f'lib_{i}', 10_000 * (n + 1 if i == 0 else 1))}"
        callback = f"{call(f'callback{i}', 20_000)}fn=callback{i}\n1 20000\n"
        return f"{entry}fn=lib_{i}\n{onward}{callback}"

    write(folder, map(link, range(n)))


def many_programs(folder: Path, n: int) -> None:
    for i in range(n):
        (folder / f"in{i}").write_text(f"cmd: app{i}\nevents: X\nfn=f\n1 1\n")
    (folder / "in").write_text("".join(f"in{i}\n" for i in range(n)))


def benchmarks(folder: Path, n: int) -> None:
    (folder / "in").mkdir()
    for i in range(n):
        (folder / "in" / f"in-{i}").write_text(f"main;f{i} 100\n")


def repeated_runs(folder: Path, n: int) -> None:
    (folder / "in").mkdir()
    for i in range(n):
        (folder / "in" / f"run-{i}.callgrind").write_text(f"main;f{i} {100 + i % 7}\n")


def fan_into_chain(folder: Path, n: int) -> None:
    fan = (call(f"f{i}", 1, line=i + 1) for i in range(n))
    chain = (f"fn=f{i}\n{call(f'f{i + 1}' if i + 1 < n else 'leaf', i + 1)}" for i in range(n))
    write(folder, ["fl=a.c\nfn=main\n", *fan, *chain, f"fn=leaf\n1 {n}\n"])


def cycle(folder: Path, n: int) -> None:
    write(folder, (f"fn=f{i}\n1 1\n{call(f'f{(i + 1) % n}', n - i)}" for i in range(n)))


def scopes(folder: Path, n: int) -> None:
    write(folder, [f"fn={'scope::' * n}f\n1 1\n"])


def folders(folder: Path, n: int) -> None:
    write(folder, [f"fl={'/folder' * n}/a.c\nfn=f\n1 1\n"])


def namesakes(folder: Path, n: int) -> None:
    """A FunctionCheck report, in which each of n callers has its own `helper`."""
    names = [f"caller{i}" for i in range(n)] + ["helper"] * n
    heading = (
        "FunctionCheck V3.0.12 by Y.Perret\n\nExecution profile for program 'demo'\n\n"
        "     total   |     local   |   #   |function\n"
        " time  |  %  | time  |  %  | calls |  name\n"
        "-------|-----|-------|-----|-------|--------\n"
    )
    rows = (f"0.0{1 if name == 'helper' else 2}| 0.0| 0.01| 0.0| 1| {name}\n" for name in names)
    graph = (f"'{it}' calls:\n {'nobody' if it == 'helper' else '(1) helper'}\n\n" for it in names)
    (folder / "in").write_text("".join([heading, *rows, "\n\nCall-graph:\n\n", *graph]))


def source_files(folder: Path, n: int) -> None:
    for i in range(n):
        (folder / f"f{i}.c").write_text("int f(void) { return 1; }\n")
    write(folder, (f"fl=f{i}.c\nfn=f{i}\n1 1\n" for i in range(n)))


def long_source(folder: Path, n: int) -> None:
    (folder / "a.c").write_text(f"{'x = x + 1; ' * 9}\n" * n)
    write(folder, [f"fl=a.c\nfn=f\n1 1\n{n} 1\n"])


def events(folder: Path, n: int) -> None:
    """`perf script` with n events, each on 60 stacks of its own."""
    samples = (f"app 1 1.0: 1 e{i % n}:\n\t10 f{i}+0x1 (/app)\n\n" for i in range(60 * n))
    (folder / "in").write_text("".join(samples))
