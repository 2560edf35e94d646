"""`behalf import`: one call of behalf_import, on whatever the user has."""

import glob
import os
import stat
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import astuple
from pathlib import Path
from tempfile import TemporaryDirectory

from . import prices
from .database import Database, Failure, Noted, Summary
from .queries import call, options
from .staging import Origin, Stage, as_text
from .unpacking import NO_TRANSCRIPT
from .usual_folders import offer

SKIPPED_SHOWN = 20
STDIN = "-"

# For a file of this size and time that was unpacked before: which reader, if any, took it. The
# extension notes a compressed file too, when it refuses one. Format 1 has no column `edition`.
READ_AS = """SELECT format, edition
FROM behalf_imported_files NATURAL LEFT JOIN (SELECT NULL AS edition)
WHERE path = ?1 AND size = ?2 AND modified_ns = ?3 AND coalesce(sought, ?4) IS ?4
  AND NOT EXISTS (SELECT 1 FROM behalf_skipped
    WHERE path = ?1 AND (reason LIKE 'is compressed%' OR reason LIKE 'is a zip%'))"""
CAUSELESS = """SELECT DISTINCT path FROM behalf_imported_sessions JOIN behalf_sessions USING (id)
WHERE cause IS NULL"""

NOTE = "INSERT INTO behalf_skipped (path, reason) VALUES (?, ?)"
FORGET = "DELETE FROM behalf_skipped WHERE path = ?"
# What the extension cannot read in the stage is an archive that was inside another.
SHOW_ORIGIN = """UPDATE behalf_skipped SET path = ?, reason = replace(reason,
  'give it to the command "behalf import"', 'unpack the outer archive yourself') WHERE rowid = ?"""

# The paths in the folder ?1, whose separator is ?2.
INSIDE = "path > ?1 || ?2 AND path < ?1 || char(unicode(?2) + 1)"


def check_arguments(sub: ArgumentParser, args: Namespace) -> None:
    if args.paths.count(STDIN) > 1:
        sub.error("standard input can be read only once; give one -")
    if args.name is not None and STDIN not in args.paths:
        sub.error("--name is for standard input; give - as a path")
    if args.name is not None and (Path(args.name).name != args.name or not args.name.strip(".")):
        sub.error(f"{args.name!r} is not a file's name; give one such as chat.jsonl")
    args.paths = [path for given in args.paths for path in expanded(given)] or offer(sub)


def expanded(given: str) -> list[str]:
    """The paths that match a pattern, which no shell on Windows expands. A real name stays."""
    path = os.path.expanduser(given)  # noqa: PTH111 - as in real_path
    if given == STDIN or os.path.lexists(path):
        return [given]
    # Made absolute, a file called - is not taken for standard input.
    return [str(Path(match).absolute()) for match in glob.glob(path)] or [given]  # noqa: PTH207


def import_(db: Database, args: Namespace) -> Summary | Noted:
    has_imports = db.has("behalf_skipped")
    own = watch_skipped(db) if has_imports else "behalf_skipped"
    try:
        with TemporaryDirectory(prefix="behalf-") as folder:
            is_imported = Imported(db, args) if has_imports else lambda origin: False
            stage = Stage(Path(folder).resolve(), is_imported)
            summary = import_staged(db, args, stage)
    except OSError as error:
        remedy = "TMPDIR says where files are unpacked"
        raise Failure(f"behalf: cannot prepare the import: {error}; {remedy}") from error
    notes = prices.fill_new(db) if summary["responses"] else []
    if total := db.value(f"SELECT count(*) FROM {own}"):
        summary["skipped"] = db.table(
            f"SELECT path, line, reason FROM {own} ORDER BY path, line LIMIT ?",
            -1 if args.json else SKIPPED_SHOWN,
        ).records()
        if total > len(summary["skipped"]):
            notes.append(f"{SKIPPED_SHOWN} of {total} skipped are shown; --json has all")
    return Noted(summary, ". ".join(notes)) if notes else summary


def watch_skipped(db: Database) -> str:
    """Returns a source of the rows that are added to behalf_skipped from now on.

    No greatest rowid can tell them, since a file that is read again frees its rows' numbers.
    """
    db.table("CREATE TEMP TABLE newly_skipped (id INTEGER PRIMARY KEY)")
    db.table("""CREATE TEMP TRIGGER note_skipped AFTER INSERT ON main.behalf_skipped
        BEGIN INSERT OR IGNORE INTO newly_skipped VALUES (NEW.rowid); END""")
    return "(SELECT * FROM behalf_skipped WHERE rowid IN temp.newly_skipped)"


class Imported:
    """Says whether a compressed file need not be unpacked again."""

    def __init__(self, db: Database, args: Namespace) -> None:
        self._db, self._args = db, args
        self._causeless = {path for (path,) in db.table(CAUSELESS).rows} if args.cause else set()
        self._is_current: dict[tuple[str, int | None], bool] = {}

    def __call__(self, origin: Origin) -> bool:
        known = self._db.table(READ_AS, *astuple(origin), self._args.format).rows
        if not known or origin.path in self._causeless:
            return False
        if (reader := known[0])[0] is None:  # As the only path it is read again, for its error.
            return len(self._args.paths) > 1 or real_path(self._args.paths[0]).is_dir()
        if reader not in self._is_current:  # A call is slow, so one file stands for its like.
            try:  # The extension refuses the file only if its readers have changed since.
                call(self._db, "behalf_import", origin.path)
                self._is_current[reader] = True
            except Failure:
                self._is_current[reader] = False
        return self._is_current[reader]


def real_path(given: str) -> Path:
    path = os.path.expanduser(given)  # noqa: PTH111 - Path's fails on a file called ~old.jsonl
    try:
        mode = os.stat(path).st_mode  # noqa: PTH116 - Path takes "" for "."
    except (FileNotFoundError, NotADirectoryError) as error:
        remedy = "give a transcript, an export or a folder, such as ~/.claude/projects"
        raise Failure(f'behalf: "{given}" does not exist; {remedy}') from error
    except OSError as error:
        raise Failure(f'behalf: "{given}" cannot be read: {error.strerror}') from error
    if stat.S_ISFIFO(mode):
        raise Failure(f'behalf: "{given}" is a pipe; send it to standard input, and give -')
    return Path(path).resolve()


def stage_paths(args: Namespace, stage: Stage) -> list[Path]:
    """What to import in place of the arguments. Sorting puts a folder before what is in it."""
    paths = sorted({real_path(given) for given in args.paths if given != STDIN})
    staged = list(map(stage.add, paths))
    if STDIN in args.paths:
        staged.append(stage.add_stream(sys.stdin.buffer, args.name))
    return [path for path in dict.fromkeys(staged) if path]


def import_staged(db: Database, args: Namespace, stage: Stage) -> Summary:
    paths = stage_paths(args, stage)
    if not paths:
        origin, reason = next(iter(stage.refused.items()))
        raise Failure(f'behalf: "{origin.path}" {reason}')
    path = paths[0] if len(args.paths) == 1 else stage.gather(paths)
    try:
        summary = call(db, "behalf_import", str(path), options(args, "cause", "format"))
    except Failure as failure:
        record_origins(db, stage, complete=False)
        raise Failure(str(failure).replace(str(path), stage.origin(str(path))[1])) from failure
    except KeyboardInterrupt:
        record_origins(db, stage, complete=False)
        raise
    is_staged = path.is_relative_to(stage.folder)
    notices = summary.pop("notices", 0)
    if is_staged and path.is_dir():  # A notice about this folder is no use to anyone.
        notices -= len(db.table(f"{FORGET} RETURNING 1", str(path)).rows)
    record_origins(db, stage, complete=True)
    summary["skipped_files"] += len(stage.refused)
    if (zip_file := stage.unpacked.get(str(path))) and path.is_dir() and not summary["files"]:
        raise Failure(f'behalf: "{zip_file.path}" {NO_TRANSCRIPT}')
    if is_staged:
        notices += note_empty_folders(db, stage)
    return summary | {"notices": notices} if notices else summary


def note_empty_folders(db: Database, stage: Stage) -> int:
    """The extension, which was given the stage, cannot say which folders had no transcript."""
    is_transcript = "SELECT count(format) FROM behalf_imported_files WHERE path = ?"
    empty = 0
    for folder, files in stage.folders.items():
        db.table(FORGET, folder)
        paths = (as_text(Path(os.path.realpath(file))) for file in files)
        if not any(db.value(is_transcript, path) for path in paths):
            db.table(NOTE, folder, "is a folder with no transcript")
            empty += 1
    return empty


def record_origins(db: Database, stage: Stage, complete: bool) -> None:
    """Replaces the stage's paths in the file. If the import is not `complete`, its earlier batches
    may hold part of a zip, so nothing that was unpacked is noted as read."""
    if not any(stage.folder.iterdir()) or not db.has("behalf_imported_files"):
        return

    def staged(columns: str, table: str, order: str = "path") -> list[tuple[object, str]]:
        sql = f"SELECT {columns}, path FROM {table} WHERE {INSIDE} ORDER BY {order}"
        return db.table(sql, str(stage.folder), os.sep).rows

    if not (stage.refused or staged("1", "behalf_imported_files") or staged("1", "behalf_skipped")):
        return
    with db.transaction("BEGIN IMMEDIATE"):
        if not complete:
            db.table(f"DELETE FROM behalf_skipped WHERE {INSIDE}", str(stage.folder), os.sep)
        for each in [*stage.unpacked.values(), *stage.refused] if complete else []:
            db.table("DELETE FROM behalf_imported_files WHERE path = ?", each.path)
            db.table(f"DELETE FROM behalf_skipped WHERE path = ?1 OR {INSIDE}", each.path, os.sep)
            for above in Path(each.path).parents:  # A notice that it had no transcript.
                db.table(FORGET, str(above))
            if reason := stage.refused.get(each):
                db.table(NOTE, each.path, reason)
        for id, path in staged("rowid", "behalf_skipped"):
            db.table(SHOW_ORIGIN, stage.origin(path)[1], id)
        for id, path in staged("id", "behalf_imported_sessions"):
            if origin := stage.origin(path)[0]:
                sql = "UPDATE behalf_imported_sessions SET path = ? WHERE id = ?"
                db.table(sql, origin.path, id)
        # The extension finds a rollout's notice by its path, to drop it when its base comes.
        for id, path in staged("id", "behalf_rollouts") if db.has("behalf_rollouts") else []:
            sql = "UPDATE behalf_rollouts SET path = ? WHERE id = ? AND path = ?"
            db.table(sql, stage.origin(path)[1], id, path)
        # A zip gets one row: the last of its members', which is a transcript's if it has any.
        for _, path in staged("1", "behalf_imported_files", "format NOTNULL"):
            if complete and (origin := stage.origin(path)[0]):
                sql = """UPDATE OR REPLACE behalf_imported_files
                    SET path = ?, size = ?, modified_ns = ? WHERE path = ?"""
                db.table(sql, origin.path, origin.size, origin.modified_ns, path)
        db.table(f"DELETE FROM behalf_imported_files WHERE {INSIDE}", str(stage.folder), os.sep)
