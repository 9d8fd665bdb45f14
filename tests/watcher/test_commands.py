import json
import os
import time
from datetime import datetime

import pytest
from freezegun import freeze_time

from tests.support.endpoint import Recorder
from tests.support.processes import beliefwatch, free_port, write_config
from tests.support.stale import AgentFiles, contents
from triggers.clock import iso
from triggers.domain.settings import DAY
from watcher.cli import COMMANDS
from watcher.config import load_config

FILES = ("--beliefs", "mira/beliefs.md", "--events", "mira/events.jsonl")


def test_check_gives_the_fixed_json_and_writes_nothing(tmp_path, cli):
    AgentFiles(tmp_path)
    write_config(
        tmp_path, [{"id": "mira", "beliefs": "mira/beliefs.md", "events": "mira/events.jsonl"}]
    )
    before = contents(tmp_path)
    ran = cli("check", "--json")
    [agent] = ran.json()["agents"]
    wanted = {
        "id": "mira",
        "adapter": "files",
        "state": "stale",
        "reasons": ["idle"],
        "warnings": [],
    }
    wanted |= {
        "last_belief_change_source": "mtime",
        "owner_turns": 12,
        "owner_turns_since_change": 12,
    }
    assert (ran.status, {key: agent[key] for key in wanted}) == (1, wanted)
    assert time.time() - datetime.fromisoformat(
        agent["last_belief_change"]
    ).timestamp() == pytest.approx(21.5 * DAY, abs=600)
    assert len(agent["evidence"]) == 8
    assert "21 days" in agent["nudge_preview"]
    assert (contents(tmp_path), (tmp_path / "state").exists()) == (before, False)


@pytest.mark.parametrize(
    ("days", "missing", "status"), [(1, False, 0), (21, False, 1), (1, True, 3), (21, True, 1)]
)
def test_check_exit_status(tmp_path, cli, days, missing, status):
    blocks = [AgentFiles(tmp_path, days=days).block()]
    write_config(
        tmp_path, blocks + [{"id": "lost", "beliefs": "no.md", "events": "no.jsonl"}] * missing
    )
    ran = cli("check")
    assert ran.status == status
    assert ("no.md" in ran.out) == missing


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check"], "no agent was found"),
        (["check", "--beliefs", "b.md"], "give both"),
        (["check", "--config", "gone.yaml"], "gone.yaml"),
        (["check", *FILES, "--now", "soon"], "is not a time"),
        (["check", *FILES, "--last-change", "2099-01-01"], "in the future"),
        (["chekc"], "did you mean `check`?"),
        (["demo", "--json", "--serve"], "not allowed with"),
        (["beliefs", "restore", "mira"], "--at --version is required"),
        (["check", "--jso"], "--jso"),
        (["run"], "beliefwatch init"),
        (["snooze", "mira", "3"], "is not a duration"),
    ],
)
def test_bad_usage_is_status_2_with_the_cause(cli, words, message):
    ran = cli(*words)
    assert (ran.status, message in ran.err, ran.out) == (2, True, "")


def test_check_as_of_another_time_and_with_the_users_own_date(tmp_path, cli):
    AgentFiles(tmp_path, days=1)
    assert cli("check", *FILES).status == 0
    assert cli("check", *FILES, "--now", iso(time.time() + 3 * DAY)).status == 1
    [earlier] = cli("check", *FILES, "--json", "--now", iso(time.time() - DAY / 2)).json()["agents"]
    assert earlier["owner_turns"] == 0
    [told] = cli("check", *FILES, "--json", "--last-change", iso(time.time() - 9 * DAY)).json()[
        "agents"
    ]
    assert (told["state"], told["last_belief_change_source"]) == ("stale", "override")


def test_check_of_one_agent_shows_signals_and_the_hold_and_text_stays_text(tmp_path, cli):
    mira = AgentFiles(tmp_path)
    mira.log("user", "I moved to [bold red]Oslo[/] \x1b]0;owned\x07 last week :smile:")
    mira.events.write_text(mira.events.read_text() + "not json\n")
    write_config(tmp_path, [mira.block(channel={"type": "file", "path": "inbox"})])
    out = cli("check", "mira").out
    for wanted in (
        "21 days",
        "3 days",
        "not measured",
        "Held: settling",
        "It could go at",
        "1 bad line",
    ):
        assert wanted in out
    assert "[bold red]Oslo[/]" in out
    assert "\x1b" not in out


def test_check_uses_the_stored_history_to_see_through_a_restamp(tmp_path, cli):
    mira = AgentFiles(tmp_path)
    write_config(tmp_path, [mira.block()])
    cli("snooze", "mira", "off")
    mira.beliefs.write_text(mira.beliefs.read_text() + "\nLast updated: today\n")
    before = contents(tmp_path)
    assert (cli("check").status, cli("check", *FILES).status) == (1, 0)
    assert contents(tmp_path) == before


def test_a_snooze_holds_until_it_ends(tmp_path, cli):
    write_config(tmp_path, [AgentFiles(tmp_path).block(channel={"type": "file", "path": "inbox"})])

    def hold():
        return cli("check", "--json").json()["agents"][0]["hold"]

    until = cli("snooze", "mira", "3d", "--json").json()["until"]
    assert hold() == {"cause": "snoozed", "detail": "the operator snoozed it", "until": until}
    with freeze_time(iso(time.time() + 3 * DAY + 1), tick=True, ignore=["threading"]):
        assert cli("check", "--json", "--now", iso(time.time())).json()["agents"][0]["hold"] is None
    cli("snooze", "mira", "off")
    assert hold() is None


def test_nudge_tests_the_whole_way_and_a_dry_run_sends_nothing(tmp_path, cli):
    mira = AgentFiles(tmp_path, days=1)
    with Recorder(lambda request: mira.log("user", request.json()["text"])) as server:
        write_config(tmp_path, [mira.block(channel={"type": "webhook", "url": server.url})])
        dry = cli("nudge", "mira", "--dry-run")
        assert (dry.status, server.requests, (tmp_path / "state").exists()) == (0, [], False)
        assert dry.out.startswith("[beliefwatch ")
        ran = cli("nudge", "mira")
        assert (ran.status, "is in the transcript" in ran.out) == (0, True)
        again = cli("nudge", "mira")
    assert (again.status, "no outcome yet" in again.out) == (1, True)
    assert [request.json()["reason"] for request in server.requests] == ["manual"]


def test_nudge_and_doctor_report_a_channel_that_does_not_answer(tmp_path, cli):
    channel = {"type": "webhook", "url": f"http://127.0.0.1:{free_port()}"}
    write_config(tmp_path, [AgentFiles(tmp_path).block(channel=channel)])
    for ran in (cli("nudge", "mira"), cli("doctor")):
        assert (ran.status, "cannot connect" in ran.out) == (1, True)


def test_doctor_sends_no_turn(tmp_path, cli):
    with Recorder() as server:
        write_config(
            tmp_path, [AgentFiles(tmp_path).block(channel={"type": "openai", "url": server.url})]
        )
        ran = cli("doctor", "--json")
    assert (ran.status, server.requests) == (0, [])
    assert [(c["check"], c["status"]) for c in ran.json()["checks"]] == [
        ("state", "ok"),
        ("facts", "note"),
        ("sources", "ok"),
        ("channel", "ok"),
    ]


def test_init_writes_a_config_that_works_and_never_overwrites(tmp_path, cli):
    mira = AgentFiles(tmp_path)
    before = contents(mira.folder)
    assert cli("init").status == 0
    path = tmp_path / "beliefwatch.yaml"
    assert (load_config(path).agents["mira"].channel, cli("check").status) == (None, 1)
    path.write_text(edited := path.read_text().replace("# channel:", "channel:"))
    assert load_config(path).agents["mira"].channel_type == "file"
    assert (cli("init").status, path.read_text(), contents(mira.folder)) == (2, edited, before)


def test_init_with_nothing_found_writes_an_example_and_says_so(tmp_path, cli):
    assert "Found no agent" in cli("init").out
    assert list(load_config(tmp_path / "beliefwatch.yaml").agents) == ["my-agent"]
    assert json.loads(cli("init", "--schema").out)["title"] == "beliefwatch.yaml"


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_command_has_examples_in_its_help(cli, name):
    ran = cli(name, "--help")
    assert ran.status == 0
    assert f"beliefwatch {name}" in ran.out.partition("examples:")[2]
    assert name in cli("--help").out


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("re", ["replay", "report"]), ("check --la", ["--last-change"]), ("beliefs p", ["purge"])],
)
def test_the_shell_completes_commands_and_flags(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_BELIEFWATCH_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"beliefwatch {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().out.split() == offered


def test_a_pasted_list_item_is_an_argument(tmp_path, cli):
    write_config(tmp_path, [AgentFiles(tmp_path).block()])
    assert cli("beliefs", "purge", "mira", "- Has a cat called Miso", "--yes").status == 0


def test_with_no_timezone_findings_go_by_the_days_of_this_machine(tmp_path):
    beliefs, events = tmp_path / "beliefs.md", tmp_path / "events.jsonl"
    beliefs.write_text("- Lives in Porto.\n- Has a flight booked for 2026-04-07.\n")
    os.utime(beliefs, (datetime.fromisoformat("2026-04-06T00:00Z").timestamp(),) * 2)
    said = {"ts": "2026-04-06T20:00-07:00", "role": "user", "text": "I moved to Lisbon last week."}
    events.write_text(json.dumps(said) + "\n")

    def warnings(now):
        asked = "check", "--beliefs", beliefs, "--events", events, "--json", "--now", now
        (agent,) = json.loads(beliefwatch(*asked, home=tmp_path, TZ="PDT7").stdout)["agents"]
        return {warning["kind"]: warning["text"] for warning in agent["warnings"]}

    that_evening = warnings("2026-04-07T23:00-07:00")
    assert "what the owner said on 2026-04-06" in that_evening["superseded"]
    assert "expired" not in that_evening
    assert "expired" in warnings("2026-04-08T00:01-07:00")
