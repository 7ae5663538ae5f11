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
# The program takes this name, and the functions here still need their module.
launcher = sys.modules["__main__"]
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


def write_and_die(number: int, _: object) -> None:
    write()
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)


def run_as_main(code: types.CodeType, **names: str) -> None:
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(names, __builtins__=sys.modules["builtins"])
    profiles[0].runcall(exec, code, vars(main))


def import_from(folder: str) -> None:
    # Under -I and -P, Python puts no folder first.
    if os.path.realpath(sys.path[0]) == os.path.dirname(os.path.realpath(__file__)):
        sys.path[0] = folder


for fatal in (signal.SIGHUP, signal.SIGTERM):
    if signal.getsignal(fatal) == signal.SIG_DFL:
        signal.signal(fatal, write_and_die)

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
    run_as_main(compile(rest[0], "<string>", "exec"))
elif os.path.isdir(first) or first.endswith((".pyc", ".pyz", ".zip")):
    import_from(os.path.abspath(first))
    sys.argv = [first, *rest]
    profiles[0].runcall(runpy.run_path, first, run_name="__main__")
else:
    import_from(os.path.dirname(os.path.realpath(first)))
    sys.argv = [first, *rest]
    with open(first, "rb") as file:
        code = compile(file.read(), os.path.abspath(first), "exec")
    run_as_main(code, __file__=code.co_filename)
