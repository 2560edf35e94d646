"""The wheel's build hook: compiles the extension with the Makefile, and puts it in the package."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SUFFIXES = {".so", ".dylib", ".dll"}


def compile_library(root: str, folder: Path) -> Path:
    environment = {"CFLAGS": "-O2", **os.environ, "MAKEFLAGS": ""}
    command = ["make", "-s", f"-j{os.cpu_count() or 1}", f"BUILD={folder}"]
    try:
        subprocess.run(command, cwd=root, env=environment, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(
            f"sqlite-behalf: the extension did not compile ({error}); it takes make, awk, a C"
            " compiler and SQLite's headers (on Debian: build-essential and libsqlite3-dev)"
        ) from error
    return next(path for path in folder.glob("behalf.*") if path.suffix in SUFFIXES)


class LibraryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        library = compile_library(self.root, Path(self.scratch.name))
        is_editable = version == "editable"
        package = Path(self.root, "ext/python/sqlite_behalf") if is_editable else library.parent
        for folder in (package / "lib", package / "lib/spare"):  # see _library.path_for
            folder.mkdir(exist_ok=True)
            shutil.copy(library, folder)
        # uv installs equal files as hard links, and the loader takes those for one library.
        with (package / "lib/spare" / library.name).open("ab") as spare:
            spare.write(b"\0")
        if not is_editable:
            build_data["force_include"][str(package / "lib")] = "sqlite_behalf/lib"

        # The library uses nothing of Python's, so one wheel serves every version.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
