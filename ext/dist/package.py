"""Packs the libraries of `make dist` as wheels and archives, with an sdist, a manifest and sums.

usage: package.py DIST CROSS URL PLATFORM...

The files go in DIST/packages. CROSS has a folder for each platform, in which the Makefile has
linked the library and its spare. URL is where sqlpkg will find the archives.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).resolve().parents[2]

# The tags are true of the default compilers. A platform that is not here gets only an archive.
WHEEL_TAGS = {
    "linux-x86_64": "manylinux_2_17_x86_64",
    "linux-arm64": "manylinux_2_17_aarch64",
    "linux-musl": "musllinux_1_2_x86_64",
    "linux-musl-arm64": "musllinux_1_2_aarch64",
    "windows-x86_64": "win_amd64",
    "macos-arm64": "macosx_11_0_arm64",
    "macos-x86_64": "macosx_11_0_x86_64",
}
# sqlpkg knows a machine by Go's names for its system and processor, which leave no room for musl.
SQLPKG_NAMES = {
    "linux-x86_64": "linux-amd64",
    "linux-arm64": "linux-arm64",
    "windows-x86_64": "windows-amd64",
    "macos-arm64": "darwin-arm64",
    "macos-x86_64": "darwin-amd64",
}


def build_wheel(libraries: Path, tag: str, folder: Path) -> Path:
    os.environ.update(BEHALF_PREBUILT=str(libraries), BEHALF_WHEEL_TAG=tag)  # for build_library.py
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    return Path(wheel)


def audited_tag(wheel: Path) -> str:
    command = [sys.executable, "-m", "auditwheel", "show", "--json", str(wheel)]
    audit = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    tag: str = json.loads(audit.stdout or "{}").get("overall_tag", "")
    if not tag.startswith(("manylinux", "musllinux")):
        wheel.unlink()
        raise SystemExit(f"make dist: auditwheel refuses {wheel.name}: {audit.stdout}")
    return tag


def write_wheel(libraries: Path, tag: str, folder: Path) -> None:
    """On Linux auditwheel has the last word, since another compiler may need a newer glibc."""
    wheel = build_wheel(libraries, tag, folder)
    if "linux" in tag and (audited := audited_tag(wheel)) != tag:
        wheel.unlink()
        build_wheel(libraries, audited, folder)


def write_archive(path: Path, files: list[Path]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            archive.write(file, file.name)


def manifest(metadata: Any, url: str, archives: dict[str, str]) -> dict[str, Any]:
    files = {SQLPKG_NAMES[name]: file for name, file in archives.items() if name in SQLPKG_NAMES}
    return {
        "owner": metadata.name,
        "name": "behalf",
        "version": metadata.version,
        "license": "MIT",
        "description": metadata.core.description,
        "assets": {"path": url, "files": files},
    }


def checksums(folder: Path) -> str:
    """As sha256sum writes them, which is also what sqlpkg reads."""
    return "".join(
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n"
        for path in sorted(folder.iterdir())
    )


def main(dist: str, cross: str, url: str, *platforms: str) -> None:
    folder = Path(dist, "packages").resolve()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    sdist = SdistBuilder(str(ROOT))
    list(sdist.build(directory=str(folder)))
    archives = {name: f"behalf-{sdist.metadata.version}-{name}.zip" for name in platforms}
    for name, archive in archives.items():
        write_archive(folder / archive, [*Path(dist, name).glob("behalf.*"), ROOT / "LICENSE"])
        if name in WHEEL_TAGS:
            write_wheel(Path(cross, name).resolve(), WHEEL_TAGS[name], folder)
    text = json.dumps(manifest(sdist.metadata, url, archives), indent=2)
    (folder / "sqlpkg.json").write_text(text + "\n")
    (folder / "checksums.txt").write_text(checksums(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
