"""Starts callgrind-tools under the name of one of its commands."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these two, and a recorded program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # An installer puts both in one folder, and pipx links to them.
    folder = os.path.dirname(os.path.realpath(sys.argv[0]))
    os.execv(os.path.join(folder, "callgrind-tools"), sys.argv)
