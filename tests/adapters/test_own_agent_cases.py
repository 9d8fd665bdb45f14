"""Stores and logs of home-made agents, through `check`. The owner spoke four times in December."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime

import pytest

from adapters.formats.beliefs.documents import parse_entries

SAID = ["I took over the allotment.", "My son Emeka sails.", "Thanks.", "I need glasses now."]
TURNS = [(f"2026-12-14T1{n}:00:00Z", "user", text) for n, text in enumerate(SAID)]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def entity(name, *observations, **more):
    return {
        "type": "entity",
        "name": name,
        "entityType": "person",
        "observations": observations,
    } | more


def relation(first, second, **more):
    return {"type": "relation", "from": first, "to": second, "relationType": "is_parent_of"} | more


def mem0(day, *texts):
    stamps = {"created_at": f"2026-{day}T01:00:00-08:00", "metadata": None, "user_id": "ngozi"}
    return [{"id": f"{day}-{n}", "memory": t, "hash": day, **stamps} for n, t in enumerate(texts)]


def write(path, text, day):
    path.write_text(text)
    at = datetime.fromisoformat(f"2026-{day}T09:00Z").timestamp()
    os.utime(path, (at, at))


@pytest.fixture
def check(cli, tmp_path):
    """The beliefs are of 20 November; `later` is what the file holds on 19 December."""

    def run(name="beliefs.md", text="- Tunes pianos", later=None, log=None, turns=TURNS):
        write(tmp_path / name, text, "11-20")
        if later:
            git = ["git", "-c", "user.name=Owner", "-c", "user.email=owner@example.org"]
            date = "--date=2026-11-20T09:00:00Z"
            for words in (["init", "-q"], ["add", name], ["commit", "-qm", "Save", date]):
                subprocess.run([*git, *words], check=True)
            write(tmp_path / name, later, "12-19")
        events = lines(dict(zip(("ts", "role", "text"), turn, strict=True)) for turn in turns)
        (tmp_path / "events.jsonl").write_text(events)
        config = f"agents: [{{id: it, beliefs: {name}, events: {log or 'events.jsonl'}}}]"
        (tmp_path / "beliefwatch.yaml").write_text(config)
        return cli("check", "--json", "--now", "2026-12-20T12:00:00Z").json()["agents"][0]

    return run


def is_read(status):
    counts = status["owner_turns"], status["owner_turns_since_change"]
    return (status["state"], counts) == ("stale", (4, 4))


def warnings(status, kind):
    return [json.dumps(each) for each in status["warnings"] if each["kind"] == kind]


PLAN = "Has a dentist appointment on 2026-12-03"
MOVE = [*TURNS, ("2026-12-15T09:00:00Z", "user", "I moved to Ghent last week.")]


def test_each_person_of_a_graph_has_their_own_home_and_plan(check):
    graph = [entity("Ngozi", "Lives in Hull", PLAN), entity("Piet", "Lives in Utrecht", PLAN)]
    status = check("memory.jsonl", lines(graph), turns=MOVE)
    expired = " ".join(warnings(status, "expired"))
    assert warnings(status, "superseded") == []
    assert (f"Ngozi: {PLAN}" in expired, f"Piet: {PLAN}" in expired) == (True, True)


def test_the_owners_own_entity_is_superseded_by_their_move(check):
    graph = [
        entity("default_user", "Lives in Hull", "Tunes pianos"),
        entity("Piet", "Lives in Ely"),
    ]
    [found] = warnings(check("memory.jsonl", lines(graph), turns=MOVE), "superseded")
    assert ("Hull" in found, "Ely" in found) == (True, False)


def test_a_new_relation_of_a_known_type_is_a_change(check):
    graph = [entity("Ngozi"), relation("Ngozi", "Emeka"), relation("Piet", "Saskia")]
    later = lines([*graph, relation("Ngozi", "Saskia")])
    assert check("memory.jsonl", lines(graph), later)["state"] == "fresh"


@pytest.mark.parametrize(
    "line",
    [lines([entity("Piet"), entity("Emeka")]).replace("\n", ""), "{cut", '{"type":"entity"}'],
)
def test_a_line_that_the_memory_server_skips_is_named_and_is_no_belief(check, line):
    text = f"{lines([entity('Ngozi', 'Tunes pianos')])}{line}\n"
    [warning] = warnings(check("memory.jsonl", text), "unloaded_lines")
    assert "memory.jsonl, line 2" in warning
    assert [entry.text for entry in parse_entries(text, "m.jsonl")] == ["Ngozi: Tunes pianos"]


@pytest.mark.parametrize("name", ["memory.jsonl", "memory.json"])
@pytest.mark.parametrize(("bicycles", "state"), [(2, "stale"), (3, "fresh")])
def test_a_graphs_counters_are_no_change_but_its_observations_are(check, name, bicycles, state):
    def graph(count, bicycles):
        said = f"Has {bicycles} bicycles", f"Last updated: 2026-12-0{count}"
        return lines([entity("Piet", *said, mentions=count), relation("A", "B", weight=count)])

    assert check(name, graph(1, 2), graph(2, bicycles))["state"] == state


def test_a_graph_reads_the_same_as_one_document():
    records = [entity("Piet", "Repairs bicycles"), entity("Emeka"), relation("Piet", "Emeka")]
    for text in (
        lines(records),
        json.dumps({"entities": records[:2], "relations": records[2:]}, indent=2),
        "[\n" + ",\n".join(map(json.dumps, records)) + "\n]",
    ):
        assert [entry.text for entry in parse_entries(text, "memory.json")] == [
            "Piet: Repairs bicycles",
            "Emeka: person",
            "Piet is parent of Emeka",
        ]


@pytest.mark.parametrize(
    "export",
    [
        lambda records: json.dumps({"results": records}),
        lambda records: json.dumps({"count": 2, "next": records[0]["id"], "results": records}),
        json.dumps,
        lines,
    ],
)
def test_only_the_memories_of_a_mem0_export_are_beliefs(check, export):
    texts = "Works as a piano tuner", "Prefers short answers"
    before, after = (export(mem0(day, *texts)) for day in ("11-20", "12-19"))
    assert is_read(check("memory.json", before, after))
    assert tuple(entry.text for entry in parse_entries(after, "memory.json")) == texts


MESSAGES = [{"role": "user", "content": text} for text in SAID]
LOGS = {
    "openai.json": json.dumps(MESSAGES),
    "request.json": json.dumps({"messages": MESSAGES}),
    "langchain.json": json.dumps([{"type": "human", "data": {"content": text}} for text in SAID]),
    "pairs.jsonl": lines({"timestamp": at, "user": t, "assistant": "Ok"} for at, _, t in TURNS),
    "chat.csv": "timestamp,role,content\n" + "".join(",".join(turn) + "\n" for turn in TURNS),
}


@pytest.mark.parametrize("name", LOGS)
def test_a_log_is_read_and_the_status_says_if_it_has_no_times(check, tmp_path, name):
    (tmp_path / name).write_text(LOGS[name])
    os.utime(tmp_path / name, (2e9, 2e9))  # after the time that `check` is asked about
    status = check(log=name)
    assert is_read(status)
    assert len(warnings(status, "undated_turns")) == name.endswith(".json")


def test_a_database_given_as_a_log_is_called_one_and_init_makes_it_read(check, cli, tmp_path):
    with closing(sqlite3.connect(tmp_path / "chat.db")) as db, db:
        db.execute("CREATE TABLE messages (timestamp TEXT, role TEXT, content TEXT)")
        db.executemany("INSERT INTO messages VALUES (?, ?, ?)", TURNS)
    assert "is a SQLite database" in check(log="chat.db")["summary"]
    ran = cli("init", "--force", "--beliefs", "beliefs.md", "--events", "chat.db")
    assert "is a SQLite database" in ran.out
    assert is_read(cli("check", "--json", "--now", "2026-12-20T12:00:00Z").json()["agents"][0])
