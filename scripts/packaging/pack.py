"""Packs the executable as an archive and as a wheel: EXECUTABLE FOLDER."""

import base64
import hashlib
import io
import platform
import stat
import subprocess
import sys
import tarfile
import time
import tomllib
import zipfile
from pathlib import Path

from checks import ROOT, stated_glibc

NAME = "callgrind-tools"
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]
COMMANDS = sorted(path.stem for path in (ROOT / "bin").glob("*.rs") if path.stem != NAME)
LICENCES = {path.name: path.read_bytes() for path in sorted(ROOT.glob("LICENSE-*"))}
GENERATED = {
    "man": "share/man/man1/{}.1",
    "bash": "share/bash-completion/completions/{}",
    "zsh": "share/zsh/site-functions/_{}",
    "fish": "share/fish/vendor_completions.d/{}.fish",
}


def shared_files(executable: Path) -> dict[str, bytes]:
    """The man page and the completions of each command, by their path below a prefix."""
    return {
        path.format(name): subprocess.check_output(
            [name, "--generate", what], executable=executable
        )
        for name in [NAME, *COMMANDS]
        for what, path in GENERATED.items()
    }


def mode_of(path: str) -> int:
    return 0o755 if path.endswith((f"bin/{NAME}", f"scripts/{NAME}")) else 0o644


def write_archive(executable: Path, shared: dict[str, bytes], folder: Path) -> Path:
    top = f"{NAME}-{CRATE['version']}-{platform.machine()}-linux"
    manual = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").iterdir())]
    documents = {str(path.relative_to(ROOT)): path.read_bytes() for path in manual} | LICENCES
    files = {f"bin/{NAME}": executable.read_bytes(), **shared}
    files |= {f"share/doc/{NAME}/{path}": content for path, content in documents.items()}

    def member(path: str) -> tarfile.TarInfo:
        made = tarfile.TarInfo(f"{top}/{path}")
        made.mode, made.mtime = mode_of(path), int(time.time())
        return made

    with tarfile.open(folder / f"{top}.tar.gz", "w:gz") as archive:
        for path, content in files.items():
            file = member(path)
            file.size = len(content)
            archive.addfile(file, io.BytesIO(content))
        for name in COMMANDS:
            link = member(f"bin/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, NAME
            archive.addfile(link)
    return folder / f"{top}.tar.gz"


def write_wheel(executable: Path, shared: dict[str, bytes], folder: Path) -> Path:
    stem = f"callgrind_tools-{CRATE['version']}"
    tag = f"py3-none-manylinux_2_{stated_glibc()}_{platform.machine()}"
    texts = {
        "METADATA": f"Metadata-Version: 2.4\nName: {NAME}\nVersion: {CRATE['version']}\n"
        f"Summary: {CRATE['description']}\nLicense-Expression: {CRATE['license']}\n"
        + "".join(f"License-File: {name}\n" for name in LICENCES)
        + f"Description-Content-Type: text/markdown\n\n{(ROOT / 'README.md').read_text()}",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "entry_points.txt": "[console_scripts]\n"
        + "".join(f"{name} = callgrind_tools:main\n" for name in COMMANDS),
    }
    files = {
        "callgrind_tools.py": Path(__file__).with_name("launcher.py").read_bytes(),
        f"{stem}.data/scripts/{NAME}": executable.read_bytes(),
        **{f"{stem}.data/data/{path}": content for path, content in shared.items()},
        **{f"{stem}.dist-info/licenses/{name}": content for name, content in LICENCES.items()},
        **{f"{stem}.dist-info/{name}": text.encode() for name, text in texts.items()},
    }
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{path},sha256={digest(content)},{len(content)}\n" for path, content in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    with zipfile.ZipFile(folder / f"{stem}-{tag}.whl", "w") as wheel:
        for path, content in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = (stat.S_IFREG | mode_of(path)) << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)
    return folder / f"{stem}-{tag}.whl"


def digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def main(executable: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shared = shared_files(executable)
    print(write_archive(executable, shared, folder))
    print(write_wheel(executable, shared, folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
