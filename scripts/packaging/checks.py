"""What the README promises of the packaged executable."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_BYTES = 12_000_000
PARTS_OF_GLIBC = re.compile(r"lib(c|m|dl|pthread|rt)\.so\.\d+|ld-linux.*")


def stated_glibc() -> int:
    """The minor version that the README names."""
    return int(re.findall(r"glibc 2\.(\d+)", (ROOT / "README.md").read_text())[0])


def faults(executable: Path) -> list[str]:
    headers = subprocess.check_output(["objdump", "-p", executable], text=True)
    libraries = re.findall(r"NEEDED\s+(\S+)", headers)
    found = [f"it needs {name}" for name in libraries if not PARTS_OF_GLIBC.fullmatch(name)]
    glibc = max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers)))
    if glibc > stated_glibc():
        found.append(f"it needs glibc 2.{glibc}; build on an older system, such as Debian 12")
    if executable.stat().st_size > MOST_BYTES:
        found.append(f"it has {executable.stat().st_size:,} bytes")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(f"{sys.argv[1]}: {it}" for it in faults(Path(sys.argv[1]))) or None)
