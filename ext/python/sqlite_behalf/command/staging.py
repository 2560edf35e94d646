"""A temporary folder that shows the extension compressed files as if they lay unpacked.

The extension's readers use a file's name and its folders, and take a parent before its forks.
So a folder that has something to unpack is mirrored, and all is imported in one call:

    /logs/new.jsonl       STAGE/tree/logs/new.jsonl, a link
    /logs/old.jsonl.zst   STAGE/tree/logs/old.jsonl, unpacked
    /logs/export.zip      STAGE/tree/logs/export.zip/conversations.json

The extension resolves links, so it knows a plain file by its real path. Only what was unpacked is
recorded under a path of the stage, which `Stage.origin` turns back.
"""

# Before 3.14, Path.is_dir and is_file raise for a path that the extension is to list as unreadable.
# ruff: noqa: PTH112, PTH113

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from .unpacking import BLOCK, SUFFIXES, CannotUnpack, packing, unpack


@dataclass(frozen=True)
class Origin:
    """A compressed file, or standard input, as `behalf_imported_files` is to know it."""

    path: str
    size: int
    modified_ns: int


def origin_of(file: Path) -> Origin:
    status = file.stat()
    return Origin(as_text(file.resolve()), status.st_size, status.st_mtime_ns)


def as_text(path: Path) -> str:
    """As the command reads the path back from SQLite, if it is not UTF-8."""
    return os.fsencode(path).decode(errors="replace")


class Stage:
    def __init__(self, folder: Path, is_imported: Callable[[Origin], bool]) -> None:
        self.folder = folder
        self.unpacked: dict[str, Origin] = {}  # by its place in the stage
        self.refused: dict[Origin, str] = {}
        self.folders: dict[str, list[Path]] = {}  # the files in each that was added
        self._is_imported = is_imported
        self._tree = folder / "tree"
        self._entered = {folder}  # The stage may lie in a folder that is imported.
        self._taken: dict[Origin, Path] = {}

    def add(self, path: Path) -> Path | None:
        """What to import in place of a real path: None if it is `refused`, or was added before."""
        if (path if path.is_dir() else path.parent) in self._entered:
            return None
        if path.is_dir():
            return self._add_folder(path)
        if not (kind := self._to_unpack(path)):
            return path
        return self._unpack(path, kind)

    def add_stream(self, stream: BinaryIO, name: str | None) -> Path | None:
        """With no name it is called after its hash, since a name can become a session's id."""
        spool, digest = self.folder / "spool", hashlib.sha256()
        with spool.open("wb") as out:
            while block := stream.read(BLOCK):
                digest.update(block)
                out.write(block)
        name = name or f"{digest.hexdigest()[:32]}.jsonl"
        origin = Origin(as_text(Path(f"stdin:{name}")), spool.stat().st_size, 0)
        place = self.folder / "stdin" / name
        place.parent.mkdir()
        if kind := packing(spool):
            return self._fill(place.with_name(plain_name(place, kind)), spool, kind, origin)
        self.unpacked[as_text(place)] = origin
        return spool.rename(place)

    def gather(self, paths: list[Path]) -> Path:
        """One folder that leads to all of the paths."""
        (folder := self.folder / "paths").mkdir()
        for number, path in enumerate(paths):
            (folder / f"{number:09}").symlink_to(path)
        return folder

    def origin(self, staged: str) -> tuple[Origin | None, str]:
        """What a path of the stage was unpacked from, and the path to show for it."""
        path = Path(staged)
        for place in (path, *path.parents):
            if origin := self.unpacked.get(str(place)):
                return origin, origin.path + staged.removeprefix(str(place))
        return None, staged.removeprefix(str(self._tree))

    def _add_folder(self, folder: Path) -> Path:
        files = self.folders[as_text(folder)] = list(self._walk(folder))
        due = {file: kind for file in files if (kind := self._to_unpack(file))}
        if not due:
            return folder
        self._mirror(folder).mkdir(exist_ok=True)
        for file in files:
            if file not in due:
                with suppress(FileExistsError):
                    self._mirror(file).symlink_to(file)
        for file, kind in due.items():
            self._unpack(file, kind)
        return self._mirror(folder)

    def _walk(self, folder: Path) -> Iterator[Path]:
        """As the extension walks. A folder that cannot be listed is left for it to report."""
        folders = [folder]
        while folders:
            if (real := (folder := folders.pop()).resolve()) in self._entered:
                continue
            self._entered.add(real)
            try:
                paths = sorted(folder.iterdir())
            except OSError:
                yield folder
                continue
            for path in paths:
                if os.path.isdir(path):
                    folders.append(path)
                else:
                    yield path

    def _to_unpack(self, file: Path) -> str | None:
        if file.suffix.lower() not in SUFFIXES or not os.path.isfile(file):
            return None
        return None if self._is_imported(origin_of(file)) else packing(file)

    def _mirror(self, path: Path) -> Path:
        """The path's place in the stage, whose folder this makes."""
        place = self._tree.joinpath(path.drive.strip(":\\"), *path.parts[1:])
        place.parent.mkdir(parents=True, exist_ok=True)
        return place

    def _unpack(self, file: Path, kind: str) -> Path | None:
        if (origin := origin_of(file)) in self._taken or origin in self.refused:
            return self._taken.get(origin)
        place = self._mirror(file).with_name(plain_name(file, kind))
        if place.is_symlink():  # `gzip -k` leaves both. A link's own name does not matter.
            place.rename(self._mirror(file))
        elif place.exists():
            self._mirror(file).mkdir()
            place = self._mirror(file) / place.name
        return self._fill(place, file, kind, origin)

    def _fill(self, place: Path, file: Path, kind: str, origin: Origin) -> Path | None:
        try:
            unpack(file, kind, place)
        except CannotUnpack as error:
            self.refused[origin] = str(error)
            if place.is_dir():
                shutil.rmtree(place)
            place.unlink(missing_ok=True)
            return None
        self.unpacked[as_text(place)] = origin
        self._taken[origin] = place
        return place


def plain_name(file: Path, kind: str) -> str:
    return file.stem if kind != "zip" and file.suffix.lower() in SUFFIXES else file.name
