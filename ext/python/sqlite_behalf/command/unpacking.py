"""Unpacks gzip, zstd and zip files, a block at a time."""

import errno
import gzip
import io
import re
import sys
import zipfile
import zlib
from pathlib import Path

SUFFIXES = (".gz", ".zst", ".zip", ".tar", ".tgz")
MARKS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"PK\3\4": "zip"}
# The extension would take all the transcripts in a tar archive for one with some broken lines.
TAR = re.compile(rb".{257}ustar(\0|  \0)", re.DOTALL)
IS_TAR = "is a tar archive; unpack it, and give the folder"
# Of a zip's members, such as calls.jsonl.record. The rest of an export is attachments, and most of
# its size.
WANTED = re.compile(r"\.(nd)?json[^/]*$|\.(gz|zst|zip)$", re.IGNORECASE)
NO_TRANSCRIPT = "holds no transcript, such as conversations.json; inner archives are not opened"

BLOCK = 2**20
MOST_RATIO = 500
ALWAYS_ALLOWED = 100 * 10**6


class CannotUnpack(Exception):
    """Its message continues a sentence that starts with the file's name."""


def packing(file: Path) -> str | None:
    """None also for a file that cannot be read, which the extension will report."""
    try:
        with file.open("rb") as stream:
            head = stream.read(512)
    except OSError:
        return None
    if TAR.match(head):
        return "tar"
    return next((kind for mark, kind in MARKS.items() if head.startswith(mark)), None)


def unpack(file: Path, kind: str, to: Path) -> None:
    """`to` becomes a folder for a zip, and otherwise a file."""
    if kind == "tar":
        raise CannotUnpack(IS_TAR)
    try:
        if kind == "zip":
            unzip(file, to)
        elif kind == "zstd":
            unzstd(file, to)
        else:
            copy(gzip.GzipFile(file), file, to)
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise  # The file is not at fault.
        raise CannotUnpack(f"cannot be unpacked: {error}") from error


def check_size(file: Path, unpacked: int) -> None:
    if unpacked > ALWAYS_ALLOWED and unpacked > MOST_RATIO * file.stat().st_size:
        raise CannotUnpack(f"unpacks to over {MOST_RATIO} times its size; unpack it yourself")


def copy(stream: io.BufferedIOBase, file: Path, to: Path) -> None:
    with stream, to.open("xb") as out:
        while block := stream.read(BLOCK):
            if not out.tell() and TAR.match(block):
                raise CannotUnpack(IS_TAR)
            check_size(file, out.tell() + len(block))
            out.write(block)


def unzstd(file: Path, to: Path) -> None:
    try:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
    except ImportError as error:
        remedy = "install the package with its extra, sqlite-behalf[zstd]"
        raise CannotUnpack(f"needs a library for zstd; {remedy}") from error
    try:
        copy(zstd.ZstdFile(file), file, to)
    except zstd.ZstdError as error:
        raise ValueError(error) from error


def unzip(file: Path, to: Path) -> None:
    to.mkdir()
    with zipfile.ZipFile(file) as archive:
        members = [
            member
            for member in archive.infolist()
            if WANTED.search(member.filename) and not member.filename.startswith("__MACOSX/")
        ]
        if not members:
            raise CannotUnpack(NO_TRANSCRIPT)
        check_size(file, sum(member.file_size for member in members))
        for member in members:
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile unpacks the other methods with no bound on memory.
                raise CannotUnpack("uses a method other than deflate; unpack it yourself")
            archive.extract(member, to)  # It keeps to the stated size, and inside `to`.
