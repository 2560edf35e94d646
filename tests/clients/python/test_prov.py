"""behalf_graph's PROV-JSON, as the `prov` package reads it."""

import json
import re

import pytest
from prov import model


@pytest.fixture
def db(owner):
    """Ana inserts note 1. Her session's first turn fails, and its retry updates the note."""
    owner.executescript("""
        CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT);
        SELECT behalf_actor('ana', 'human', 'Ana'), behalf_track('notes'), behalf_as('ana');
        INSERT INTO notes VALUES (1, 'a');
        SELECT behalf_session('s1'), behalf_turn('s1', '{"id":"t1"}');
        SELECT behalf_message('s1', 'user', 'Fix it'), behalf_end();
        SELECT behalf_settle('t1', 'failed'), behalf_retry('t1', '{"id":"t2"}');
        SELECT behalf_in('s1', 't2');
        UPDATE notes SET body = 'b';
        SELECT behalf_end();
    """)
    return owner


def read(db, kind, key):
    [text] = db.execute(
        """SELECT behalf_graph(?, ?, '{"format":"prov"}')""", (kind, key)
    ).fetchone()
    document = model.ProvDocument.deserialize(content=text, format="json")
    assert model.ProvDocument.deserialize(content=document.serialize(), format="json") == document
    return document


def names(document, kind):
    return [record.identifier.localpart for record in document.get_records(kind)]


def links(document, kind):
    return [
        " ".join(end.localpart for end in record.args if end is not None)
        for record in document.get_records(kind)
    ]


def test_a_row_has_activities_entities_and_agents(db):
    document = read(db, "notes", 1)
    assert names(document, model.ProvAgent) == ["actor.ana", "actor.system"]
    assert names(document, model.ProvEntity) == ["prompt.1", "version.1", "version.2"]
    assert names(document, model.ProvActivity) == [
        "session.s1",
        "turn.s1.t1",
        "turn.s1.t2",
        "change.1",
        "change.2",
    ]
    assert links(document, model.ProvCommunication) == [
        "turn.s1.t1 session.s1",
        "turn.s1.t2 session.s1",
        "turn.s1.t2 turn.s1.t1",
        "change.2 turn.s1.t2",
    ]
    assert links(document, model.ProvUsage) == ["turn.s1.t1 prompt.1", "turn.s1.t2 prompt.1"]
    assert links(document, model.ProvAttribution) == ["prompt.1 actor.ana"]
    assert links(document, model.ProvGeneration) == ["version.1 change.1", "version.2 change.2"]
    [ana] = document.get_record("behalf:actor.ana")
    assert ana.get_asserted_types() == {model.PROV["Person"]}
    [failed] = document.get_record("behalf:turn.s1.t1")
    assert failed.get_startTime() <= failed.get_endTime()


def test_the_cause_is_a_delegation_and_nobody_is_guessed(db):
    db.execute("DELETE FROM notes")
    document = read(db, "notes", 1)
    assert [link for link in links(document, model.ProvDelegation) if "change" in link] == [
        "actor.system actor.ana change.2"
    ]
    assert [link for link in links(document, model.ProvAssociation) if "change" in link] == [
        "change.1 actor.ana",
        "change.2 actor.system",
    ]


def test_a_version_derives_only_from_its_own_row(db):
    db.executescript("""
        INSERT INTO notes VALUES (2, 'other');
        DELETE FROM notes WHERE id = 1;
        UPDATE notes SET id = 1;
    """)
    document = read(db, "notes", 1)
    assert links(document, model.ProvDerivation) == ["version.2 version.1", "version.5 version.3"]
    assert links(document, model.ProvInvalidation) == ["version.2 change.4"]


def test_any_id_gives_its_own_valid_name(db):
    ids = ["a b", "a_20b", "a.b", "a.", "a:b", "-", '"\\<&>', "%41", "é😀", "x" * 255]
    for id_ in ids:
        options = json.dumps({"parent": "s1", "relation": "fork"})
        db.execute("SELECT behalf_session(?, ?)", (id_, options))
    document = read(db, "session", "s1")
    found = names(document, model.ProvActivity)
    assert len(set(found)) == len(ids) + 3
    assert all(re.fullmatch(r"[a-z][\w.-]*[\w-]", name, re.ASCII) for name in found)
    records = document.get_records(model.ProvActivity)
    given = {id_ for record in records for id_ in record.get_attribute("behalf:id")}
    assert given == {*ids, "s1", "t1", "t2"}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('"}, \\ \\u0041 <b>&amp;', '"}, \\ \\u0041 <b>&amp;'),
        ("a\nb\x01", "a↵b␁"),
        ("😀" * 61, "😀" * 60 + "…"),
    ],
)
def test_text_stays_text(db, text, shown):
    db.execute("UPDATE notes SET body = ?", (text,))
    [version] = read(db, "notes", 1).get_record("behalf:version.3")
    assert version.label == f"notes 1\nbody: 'b' → '{shown}'"
