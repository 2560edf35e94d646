"""The wheel's build hook: compiles the extension with the Makefile, and puts it in the package.

`make dist` has compiled it already. It names that build's folder in BEHALF_PREBUILT, and the
platform in BEHALF_WHEEL_TAG.
"""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SUFFIXES = {".so", ".dylib", ".dll"}


def compile_libraries(root: str, folder: Path) -> None:
    environment = {"CFLAGS": "-O2", **os.environ, "MAKEFLAGS": ""}
    command = ["make", "-s", f"-j{os.cpu_count() or 1}", f"BUILD={folder}", "all", "spare"]
    try:
        subprocess.run(command, cwd=root, env=environment, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(
            f"sqlite-behalf: the extension did not compile ({error}); it takes make, awk, a C"
            " compiler and SQLite's headers (on Debian: build-essential and libsqlite3-dev)"
        ) from error


class LibraryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        scratch = Path(self.scratch.name)
        if "BEHALF_PREBUILT" in os.environ:
            built, platform = Path(os.environ["BEHALF_PREBUILT"]), os.environ["BEHALF_WHEEL_TAG"]
        else:
            built, platform = scratch, sysconfig.get_platform().replace("-", "_").replace(".", "_")
            compile_libraries(self.root, built)

        [name] = (path.name for path in built.glob("behalf.*") if path.suffix in SUFFIXES)
        is_editable = version == "editable"
        lib = (Path(self.root, "ext/python/sqlite_behalf") if is_editable else scratch) / "lib"
        (lib / "spare").mkdir(parents=True, exist_ok=True)
        for library in (name, f"spare/{name}"):  # see _library.path_for
            shutil.copy(built / library, lib / library)
        if not is_editable:
            build_data["force_include"][str(lib)] = "sqlite_behalf/lib"

        # The library uses nothing of Python's, so one wheel serves every version.
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
