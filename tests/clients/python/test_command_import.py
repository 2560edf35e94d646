"""`behalf import`: on a file, several paths, archives, standard input and the usual folders."""

import gzip
import io
import json
import os
import shutil
import sqlite3
import sys
import tarfile
import tempfile
import tracemalloc
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from backports import zstd

from commanding import interrupt_when, pick
from sqlite_behalf.command import importing, staging, unpacking
from sqlite_behalf.command.main import main

PACKERS = {".gz": gzip.compress, ".zst": zstd.compress}
ADDED = ("sessions", "turns", "messages", "responses")
RECORDED_PATHS = """SELECT path FROM behalf_imported_files
  UNION SELECT path FROM behalf_imported_sessions UNION SELECT path FROM behalf_skipped"""


def chat(key, after=None, **members):
    """In the form of Claude Code's. With no `sessionId`, only its file's name names the session."""
    place = {"timestamp": "2026-01-31T09:30:00Z", **members}
    reply = {"id": f"msg_{key}", "content": f"Hi {key}", "usage": {"output_tokens": 7}}
    prompt = {"content": f"Hello {key}"}
    lines = [
        {**place, "type": "user", "uuid": f"u{key}", "parentUuid": after, "message": prompt},
        {**place, "type": "assistant", "uuid": f"a{key}", "parentUuid": f"u{key}"},
    ]
    lines[1]["message"] = reply
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def conversations(id):
    message = {"author": {"role": "user"}, "content": {"parts": ["Hello"]}, "create_time": 1e9}
    mapping = {f"n{id}": {"parent": None, "message": message}}
    return json.dumps([{"conversation_id": id, "current_node": f"n{id}", "mapping": mapping}])


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(data, form=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w", format=form) as tar:
        (member := tarfile.TarInfo("a.jsonl")).size = len(data)
        tar.addfile(member, io.BytesIO(data))
    return archive.getvalue()


def write(file, data):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return file


def rows(file, sql):
    with closing(sqlite3.connect(file)) as db:
        return db.execute(sql).fetchall()


def sessions(file):
    return [id for (id,) in rows(file, "SELECT id FROM behalf_sessions ORDER BY id")]


def skipped(summary):
    return [(row["path"], row["line"]) for row in summary.get("skipped", [])]


@pytest.fixture
def logs(tmp_path):
    return tmp_path / "logs"


@pytest.fixture
def run(path, tmp_path, capsys, monkeypatch):
    """Imports in a home of its own. Returns the summary, or else the error."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CODEX_HOME", raising=False)
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def run(*arguments, status=0, file=path, stdin=b"", terminal=False):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        monkeypatch.setattr(sys.stdin, "isatty", lambda: terminal)
        try:
            ended = main(["import", str(file), *map(str, arguments), "--json"])
        except SystemExit as exit:
            ended = exit.code
        out, error = capsys.readouterr()
        assert ended == status, error
        assert list(scratch.iterdir()) == []
        assert str(scratch) not in out + error
        if not status or status == 130:
            assert str(scratch) not in str(rows(file, RECORDED_PATHS))
        return error if status else json.loads(out)

    return run


def test_import_makes_the_file_and_lists_what_it_skipped(behalf, tmp_path):
    transcript, file = write(tmp_path / "chat.jsonl", chat(1) + b"{broken\n"), tmp_path / "new.db"
    summary = behalf("import", transcript, "--cause", "cy", "--json", file=file)
    assert pick([summary], "sessions", "messages", "skipped_lines") == [(1, 2, 1)]
    assert skipped(summary) == [(str(transcript), 3)]
    assert pick(behalf("usage", "--json", file=file), "cause", "output_tokens") == [("cy", 7)]
    assert "unchanged files: 1\n" in behalf("import", transcript, file=file)
    assert "does not exist" in behalf("import", tmp_path / "nothing", file=file, status=1)
    assert '"other"' in behalf("import", transcript, "--format", "other", file=file, status=1)


def test_an_import_says_that_its_list_is_cut(behalf, tmp_path):
    transcript = write(tmp_path / "chat.jsonl", chat(1) + b"{broken\n" * 21)
    printed = behalf("import", transcript, note="20 of 21 skipped are shown; --json has all")
    assert printed.count(str(transcript)) == 20


def test_ctrl_c_stops_an_import(notes, path, tmp_path):
    notes.script("PRAGMA journal_mode = DELETE")
    turns = (chat(n, after=f"a{n - 1}" if n else None) for n in range(10_000))
    transcript = write(tmp_path / "long.jsonl", b"".join(turns))
    interrupt_when(Path(f"{path}-journal").exists, "import", path, transcript)
    assert notes.rows("SELECT count(*) FROM behalf_turns")[0][0] < 10_000


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_file_is_imported_as_if_it_lay_unpacked(run, logs, path, tmp_path, suffix):
    files = {
        "one.jsonl": chat(1) + b"{broken\n",
        "s.jsonl": chat(2, sessionId="s"),
        "s/subagents/agent-a.jsonl": chat(3, sessionId="s", agentId="a", isSidechain=True),
    }
    for name, data in files.items():
        write(tmp_path / "plain" / name, data)
        packed = name != "s.jsonl"
        write(logs / (name + suffix * packed), PACKERS[suffix](data) if packed else data)
    expected, summary = run(tmp_path / "plain", file=tmp_path / "plain.db"), run(logs)
    assert summary | {"skipped": None} == expected | {"skipped": None}
    assert skipped(summary) == [(f"{logs}/one.jsonl{suffix}", 3)]
    assert sessions(path) == ["one", "s", "s/a"]
    for table in ("behalf_sessions", "behalf_turns", "behalf_messages", "behalf_usage"):
        sql = f"SELECT * FROM {table} ORDER BY 1"
        assert rows(path, sql) == rows(tmp_path / "plain.db", sql)


def test_a_plain_transcript_goes_with_a_compressed_file_beside_it(run, logs, path):
    write(logs / "s.jsonl", chat(1, sessionId="s"))
    write(logs / "s/subagents/agent-a.jsonl", chat(2, sessionId="s", agentId="a", isSidechain=True))
    meta = json.dumps({"agentType": "general-purpose", "toolUseId": "c1"}).encode()
    write(logs / "s/subagents/agent-a.meta.json.gz", gzip.compress(meta))
    run(logs)
    assert rows(path, "SELECT tool_call FROM behalf_sessions WHERE id = 's/a'") == [("c1",)]


def test_importing_again_unpacks_only_what_has_changed(run, logs, path, monkeypatch):
    write(logs / "a.jsonl.gz", gzip.compress(chat(1) + b"{broken\n"))
    write(logs / "notes.txt.zst", zstd.compress(b"Buy milk\n"))
    write(logs / "export.zip", zipped({"conversations.json": conversations("c"), "u.json": "{}"}))
    assert len(skipped(run(logs))) == 3
    unpacked, before = [], path.read_bytes()
    monkeypatch.setattr(
        staging, "unpack", lambda *given: (unpacked.append(given[0].name), unpacking.unpack(*given))
    )
    summary = run(logs)
    assert (summary["unchanged_files"], skipped(summary), unpacked) == (3, [], [])
    assert path.read_bytes() == before
    write(logs / "a.jsonl.gz", gzip.compress(chat(1)) + gzip.compress(chat(2)))
    assert (run(logs)["messages"], unpacked) == (2, ["a.jsonl.gz"])
    assert rows(path, "SELECT count(*) FROM behalf_skipped") == [(2,)]


def test_a_file_that_is_compressed_later_adds_nothing(run, logs):
    plain = write(logs / "a.jsonl", chat(1))
    run(logs)
    write(logs / "a.jsonl.zst", zstd.compress(plain.read_bytes()))
    write(logs / "a.jsonl.gz", gzip.compress(plain.read_bytes()))
    summary = run(logs)
    assert [summary[name] for name in ("files", "unchanged_files", *ADDED)] == [2, 1, 0, 0, 0, 0]


def test_what_earlier_readers_made_of_a_compressed_file_is_put_right(run, logs, owner):
    write(logs / "a.jsonl.gz", gzip.compress(chat(1)))
    run(logs)
    owner.execute("UPDATE behalf_requests SET output_tokens = 900")
    owner.execute("UPDATE behalf_imported_files SET edition = NULL")
    assert run(logs)["files"] == 1
    assert owner.execute("SELECT output_tokens FROM behalf_usage").fetchall() == [(7,)]


def test_a_later_cause_reaches_compressed_files_with_no_call_each(run, logs, owner, monkeypatch):
    for key in range(3):
        write(logs / f"{key}.jsonl.gz", gzip.compress(chat(key)))
    run(logs)
    calls, call = [], importing.call
    monkeypatch.setattr(importing, "call", lambda *given: calls.append(given) or call(*given))
    assert [run(logs, "--cause", "zoe")["files"] for _ in range(2)] == [3, 0]
    assert owner.execute("SELECT cause FROM behalf_usage").fetchall() == [("zoe",)] * 3
    assert len(calls) == 3  # The two imports, and one question about the readers.


def test_a_compressed_rollouts_notice_goes_when_its_base_comes(run, logs, path):
    def rollout(number, start, **meta):
        id = f"00000000-0000-7000-8000-00000000000{number}"
        said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": id}]}
        header = {"id": id, "history_mode": "paginated", **meta}
        lines = [
            {"timestamp": f"2026-01-0{number}T00:00:00Z", "ordinal": n, "type": t, "payload": p}
            for n, (t, p) in enumerate([("session_meta", header), ("response_item", said)], start)
        ]
        data = "".join(f"{json.dumps(line)}\n" for line in lines).encode()
        return id, write(logs / f"rollout-{id}.jsonl.zst", zstd.compress(data))

    id, base = rollout(1, 0)
    _, fork = rollout(2, 2, history_base={"thread_id": id, "end_ordinal_exclusive": 2})
    summary = run(fork)
    assert (summary["notices"], skipped(summary)) == (1, [(str(fork), 1)])
    run(base)
    assert rows(path, "SELECT * FROM behalf_skipped") == []


def test_what_the_function_refused_is_imported_by_the_command(run, logs, owner, path):
    write(logs / "a.jsonl.gz", gzip.compress(chat(1)))
    write(logs / "b.jsonl.zst", zstd.compress(chat(2)))
    write(logs / "c.zip", zipped({"conversations.json": conversations("c")}))
    owner.execute("SELECT behalf_import(?)", [str(logs)])
    assert run(logs)["files"] == 3
    assert rows(path, "SELECT * FROM behalf_skipped") == []


def test_an_export_is_taken_as_it_was_downloaded(run, behalf, path, tmp_path):
    members = {
        "conversations-000.json": conversations("c1"),
        "../../conversations-001.json": conversations("c2"),
        f"{tmp_path}/calls.jsonl.record": chat(1, sessionId="s"),
        "more/old.jsonl.gz": gzip.compress(chat(2)),
        "\x1b[2Juser.json": '{"id": "x"}',
        "chat.html": "<html>",
        "__MACOSX/._user.json": "\0",
    }
    export = write(tmp_path / "Export.ZIP", zipped(members))
    listed = behalf("import", export).split("skipped:\n")[1].splitlines()[2:]
    assert [" ".join(line.split()) for line in listed] == [
        rf"{export}/\x1b[2Juser.json - is not a transcript",
        f"{export}/more/old.jsonl.gz - is compressed with gzip; unpack the outer archive yourself",
    ]
    assert sessions(path) == ["c1", "c2", "s", "s1"]
    assert list(tmp_path.rglob("*.json*")) == []
    assert run(export)["unchanged_files"] == 1


BAD = {
    "cut.jsonl.gz": (gzip.compress(chat(1))[:-9], "cannot be unpacked: Compressed file ended"),
    "cut.jsonl.zst": (zstd.compress(chat(1))[:-9], "cannot be unpacked: Compressed file ended"),
    "noise.jsonl.zst": (b"\x28\xb5\x2f\xfd" + b"\xff" * 20, "cannot be unpacked"),
    "cut.zip": (zipped({"a.jsonl": chat(1)})[:-30], "cannot be unpacked: File is not a zip"),
    "bzip2.zip": (zipped({"a.jsonl": chat(1)}, zipfile.ZIP_BZIP2), "uses a method other than"),
    "logs.tar": (tarred(chat(1)), "is a tar archive"),
    "logs.tgz": (gzip.compress(tarred(chat(1), tarfile.GNU_FORMAT)), "is a tar archive"),
    "photos.zip": (zipped({"a.png": ""}), "holds no transcript"),
    "bomb.jsonl.zst": (zstd.compress(b" " * 10**6), "unpacks to over 500 times its size"),
    "bomb.zip": (zipped({"a.json": b" " * 10**6}), "unpacks to over 500 times its size"),
}


def test_a_bad_archive_is_skipped_in_a_folder_and_an_error_alone(run, logs, path, monkeypatch):
    monkeypatch.setattr(unpacking, "ALWAYS_ALLOWED", 10**5)
    for name, (data, reason) in BAD.items():
        assert f'"{logs / name}" {reason}' in run(write(logs / name, data), status=1)
    write(logs / "good.jsonl.gz", chat(2))  # A browser has unpacked it, and kept its name.
    summary = run(logs)
    assert (summary["files"], summary["skipped_files"]) == (1, len(BAD))
    assert skipped(summary) == [(str(logs / name), None) for name in sorted(BAD)]


def test_a_lone_archive_with_no_transcript_is_an_error_each_time(run, logs):
    notes = write(logs / "notes.gz", gzip.compress(b"Buy milk\n"))
    photos = write(logs / "photos.zip", zipped({"a.json": "{}", "a.png": ""}))
    for _ in range(2):
        assert f'"{notes}" is not a transcript' in run(notes, status=1)
        assert f'"{photos}" holds no transcript' in run(photos, status=1)


def test_zstd_without_its_library_names_the_extra_and_is_tried_again(run, logs, monkeypatch):
    write(logs / "a.jsonl.zst", zstd.compress(chat(1)))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "backports", None)
        assert "sqlite-behalf[zstd]" in run(logs)["skipped"][-1]["reason"]
    assert run(logs)["sessions"] == 1


@pytest.mark.parametrize("suffix", [*PACKERS, ".zip"])
def test_unpacking_holds_only_a_few_blocks(tmp_path, suffix):
    data = b" " * 24 * unpacking.BLOCK
    packed = zipped({"a.json": data}) if suffix == ".zip" else PACKERS[suffix](data)
    file = write(tmp_path / f"a{suffix}", packed)
    tracemalloc.start()
    unpacking.unpack(file, unpacking.packing(file), tmp_path / "a")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) / 3
    assert (tmp_path / ("a/a.json" if suffix == ".zip" else "a")).read_bytes() == data


def test_after_an_interrupt_an_archive_is_read_again(run, logs, monkeypatch):
    export = write(logs / "export.zip", zipped({"conversations.json": conversations("c")}))

    def interrupted(*arguments, call=importing.call):
        call(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(importing, "call", interrupted)
        run(export, status=130)
    assert run(export)["files"] == 1


def test_several_paths_are_one_import(run, logs, path, tmp_path):
    inner = write(logs / "in/a.jsonl.gz", gzip.compress(chat(1)))
    (logs / "in/loop").symlink_to(logs)
    os.mkfifo(logs / "pipe.gz")
    loose = write(tmp_path / "b.jsonl", chat(2))
    packed = write(tmp_path / "c.jsonl.zst", zstd.compress(chat(3)))
    notes = write(tmp_path / "notes.txt", b"Buy milk\n")
    assert "is a pipe; send it to standard input" in run(logs / "pipe.gz", status=1)
    assert '"gone" does not exist' in run(loose, "gone", status=1)
    given = inner, logs, "--cause", "cy", logs / "in", loose, loose, packed, notes, "-"
    summary = run(*given, stdin=chat(4, sessionId="d"))
    assert (summary["files"], summary["unchanged_files"]) == (4, 0)
    assert skipped(summary) == [(f"{logs}/pipe.gz", None), (str(notes), None)]
    assert sessions(path) == ["a", "b", "c", "d"]
    assert rows(path, "SELECT count(*) FROM behalf_events WHERE kind = 'import'") == [(1,)]


def test_a_pattern_is_expanded_unless_a_file_has_that_name(run, logs, path, tmp_path):
    for name in ("a.jsonl", "b.jsonl", "c1.jsonl", "c[1].jsonl", "e.txt"):
        write(logs / name, chat(name))
    write(tmp_path / "home/d.jsonl", chat(4))
    run(logs / "[ab].*", logs / "c[1].jsonl", "~/*.jsonl")
    assert sessions(path) == ["a", "b", "c[1]", "d"]
    assert f'"{logs}/*.gz" does not exist' in run(logs / "*.gz", status=1)


def test_each_given_folder_with_no_transcript_gets_a_notice_until_it_has_one(run, logs, path):
    notes = write(logs / "a/notes.gz", gzip.compress(b"Buy milk\n"))
    (empty := logs / "b").mkdir()
    summary = run(notes.parent, empty)
    assert [file for file, _ in skipped(summary)] == list(map(str, [notes.parent, notes, empty]))
    assert summary["notices"] == 2
    write(logs / "a/chat.jsonl", chat(1))
    summary = run(notes.parent, empty)
    assert (summary["notices"], skipped(summary)) == (1, [(str(empty), None)])
    write(empty / "chat.jsonl.gz", gzip.compress(chat(2)))
    assert "notices" not in run(empty)
    assert rows(path, "SELECT path FROM behalf_skipped") == [(str(notes),)]


def test_the_stage_may_lie_in_the_folder_that_is_imported(run, logs, tmp_path):
    write(logs / "a.jsonl.gz", gzip.compress(chat(1)))
    summary = run(tmp_path)
    assert (summary["files"], summary["unchanged_files"]) == (1, 0)


def test_standard_input(run, path):
    assert skipped(run("-", "--name", "a.jsonl", stdin=chat(1) + b"{\n")) == [("stdin:a.jsonl", 3)]
    run("-", stdin=zstd.compress(chat(2, sessionId="b")))
    run("-", stdin=zipped({"conversations.json": conversations("c")}))
    assert sessions(path) == ["a", "b", "c"]
    assert [run("-", stdin=chat(key))["sessions"] for key in (3, 4, 3)] == [1, 1, 0]
    assert '"stdin:x" is not a transcript' in run("-", "--name", "x", stdin=b"Hi\n", status=1)
    assert "not a file's name" in run("-", "--name", "../a", status=2)
    assert "only once" in run("-", "-", status=2)
    assert "for standard input" in run("a", "--name", "a", status=2)


@pytest.mark.parametrize("released", [False, True])
def test_an_import_lists_only_what_it_skipped_itself(run, logs, path, released):
    if released:
        shutil.copyfile(Path(__file__).parents[2] / "fixtures/format-1.db", path)
    first, second = (write(logs / f"{key}.jsonl", chat(key) + b"{\n") for key in "ab")
    assert skipped(run(first)) == [(str(first), 3)]
    assert skipped(run(logs)) == [(str(second), 3)]
    write(second, second.read_bytes() + b"\n")
    assert skipped(run(logs)) == [(str(second), 3)]


def test_with_no_path_the_usual_folders_are_offered(run, path, tmp_path, monkeypatch):
    home = tmp_path / "home"
    assert f"there is none of {home}/.claude/projects, " in run(status=2)
    folders = [".claude/projects", ".codex/sessions", ".codex/archived_sessions"]
    for key, folder in zip("abc", folders, strict=True):
        write(home / folder / f"{key}.jsonl", chat(key))
    assert f"found {' '.join(f'{home}/{f}' for f in folders)}\n" in run(stdin=b"y\n", status=2)
    asked = run(stdin=b"\n", terminal=True, status=1)
    assert f"  {home}/.codex/archived_sessions\nImport these? [y/N]" in asked
    assert not path.exists()
    title = {"id": "t", "thread_name": "Mine", "updated_at": "2026-01-31T09:30:00Z"}
    write(home / ".codex/session_index.jsonl", json.dumps(title).encode())
    assert run(stdin=b"y\n", terminal=True)["files"] == 4
    assert sessions(path) == ["a", "b", "c"]
    for variable, folder in (("CLAUDE_CONFIG_DIR", "projects"), ("CODEX_HOME", "sessions")):
        monkeypatch.setenv(variable, str(tmp_path))
        (tmp_path / folder).mkdir()
    assert f"found {tmp_path}/projects {tmp_path}/sessions\n" in run(status=2)
