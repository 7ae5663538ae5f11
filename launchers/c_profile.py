"""Runs a program under cProfile: OUTPUT (SCRIPT | -m MODULE | -c CODE) [ARGUMENT]...

Its exit status stays its own, and its threads are recorded too.
"""

import atexit
import cProfile
import os
import pstats
import runpy
import signal
import sys
import threading
import types

output, first, *rest = sys.argv[1:]
process = os.getpid()
profiles = [cProfile.Profile()]


def start_in_thread(*_: object) -> None:
    profile = cProfile.Profile()
    profiles.append(profile)
    profile.enable()


@atexit.register
def write() -> None:
    # A forked child has a copy of what its parent has done.
    if os.getpid() == process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        pstats.Stats(*profiles).dump_stats(output)


def import_from(folder: str) -> None:
    # Under -I and -P, Python puts no folder first.
    if os.path.realpath(sys.path[0]) == os.path.dirname(os.path.realpath(__file__)):
        sys.path[0] = folder


# Later versions record all threads with one profile.
if sys.version_info < (3, 12):
    threading.setprofile(start_in_thread)

if first == "-m":
    import_from(os.getcwd())
    sys.argv = rest
    profiles[0].runcall(runpy.run_module, rest[0], run_name="__main__", alter_sys=True)
elif first == "-c":
    import_from("")
    sys.argv = [first, *rest[1:]]
    launcher, main = sys.modules["__main__"], types.ModuleType("__main__")
    sys.modules["__main__"] = main
    profiles[0].runcall(exec, rest[0], vars(main))
else:
    import_from(os.path.dirname(os.path.realpath(first)))
    sys.argv = [first, *rest]
    profiles[0].runcall(runpy.run_path, first, run_name="__main__")
