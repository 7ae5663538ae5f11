"""Presses keys in `callgrind-browse`, and prints its times against `callgrind-report --lines`."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from pathlib import Path
from statistics import median

import inputs

ROUNDS = 5
FUNCTIONS = 10
LONGEST_WAIT = 120
END_OF_FRAME = b"\x1b[?25l"
COLUMNS = ["First screen", "Moving", "Opening, while it reads on", "Opening, later"]


class Terminal:
    def __init__(self, path: Path) -> None:
        self.keyboard, screen = pty.openpty()
        fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.process = subprocess.Popen(
            ["callgrind-browse", "--quiet", path],
            stdin=screen,
            stdout=screen,
            env={**os.environ, "TERM": "xterm-256color"},
            start_new_session=True,
        )
        os.close(screen)

    def press(self, keys: bytes, answer: bytes) -> float:
        """The seconds until a frame with this text is drawn."""
        start, drawn = time.perf_counter(), b""
        os.write(self.keyboard, keys)
        while END_OF_FRAME not in drawn.partition(answer)[2]:
            if not select.select([self.keyboard], [], [], LONGEST_WAIT)[0]:
                raise SystemExit(f"callgrind-browse does not answer {keys!r}")
            drawn += os.read(self.keyboard, 1 << 16)
        return time.perf_counter() - start

    def visit_functions(self) -> tuple[float, float]:
        """The longest move to a function, and the longest opening of one."""
        moves, openings = [], []
        for _ in range(FUNCTIONS):
            openings.append(self.press(b"\r", b"[2 Calls]"))
            self.press(b"h", b"[1 Functions]")
            moves.append(self.press(b"j", b">"))
        self.press(b"g", b">")
        return max(moves), max(openings)

    def wait_until_idle(self) -> None:
        def ticks() -> list[str]:
            return Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]

        before = None
        while before != (before := ticks()):
            time.sleep(0.3)

    def close(self) -> float:
        """The peak memory in megabytes."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def one_round(path: Path) -> tuple[list[float], float]:
    """The times of COLUMNS as ratios to the report's, and the memory."""
    start = time.perf_counter()
    subprocess.run(["callgrind-report", "--lines", path], capture_output=True, check=True)
    report, start = time.perf_counter() - start, time.perf_counter()
    terminal = Terminal(path)
    terminal.press(b"", b"quit")
    first_screen = time.perf_counter() - start
    early = terminal.visit_functions()
    terminal.wait_until_idle()
    late = terminal.visit_functions()
    times = [first_screen, max(early[0], late[0]), early[1], late[1]]
    return [seconds / report for seconds in times], terminal.close()


def print_table() -> None:
    profiles = {
        "instructions × 10": inputs.tenfold(inputs.instructions()),
        "callers × 10": inputs.tenfold(inputs.callers()),
        "2,000 threads": inputs.million_samples(2000),
        "200,000 stacks": inputs.many_stacks(2000),
    }
    print(f"| Input | {' | '.join(COLUMNS)} | Memory |")
    print(f"| --- |{' --: |' * (len(COLUMNS) + 1)}")
    for label, path in profiles.items():
        rounds = [one_round(path) for _ in range(ROUNDS)]
        first, *others = (median(it) for it in zip(*(ratios for ratios, _ in rounds), strict=True))
        cells = [f"× {first:.2f}", *(f"÷ {1 / ratio:,.0f}" for ratio in others)]
        memory = max(megabytes for _, megabytes in rounds)
        print(f"| {label} | {' | '.join(cells)} | {memory:,.0f} MB |", flush=True)
