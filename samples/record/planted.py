#!/usr/bin/env python3
"""Spends its time in `planted`, on a thread. It then prints its arguments, and ends as one says."""

import sys
import threading


def planted(rounds: int) -> None:
    kept = bytearray(1 << 24)
    for count in range(rounds):
        kept[0] = count % 7


if __name__ == "__main__":
    thread = threading.Thread(target=planted, args=[6_000_000])
    thread.start()
    thread.join()
    print("".join(f"[{word}]\n" for word in sys.argv[1:]), end="", flush=True)
    while sys.argv[1:] == ["forever"]:
        planted(1000)
    sys.exit(int(sys.argv[1]) if sys.argv[1:] else 0)
