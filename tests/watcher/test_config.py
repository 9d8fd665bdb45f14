import json
import re

import jsonschema
import pytest
import yaml

from tests.support.needs import ROOT
from triggers.domain.settings import DAY, Duration
from watcher.config import load_config
from watcher.config.schema import json_schema
from watcher.errors import UserError

DESIGN = """\
state_dir: ./state
listen: 127.0.0.1:9787
interval: 30s
defaults:
  idle: {after: 3d, min_turns: 10, max_turns: 300}
  quality: {early_turn: 5, late_turn: 20, drop: 15%, gap: 6h}
  nudge: {settle: 15m, cooldown: 1d, max_cooldown: 7d, max_per_day: 20, confirm_within: 10m, events: 8}
agents:
  - id: mira
    adapter: files
    beliefs: ./mira/beliefs.md
    events: ./mira/events.jsonl
    channel: {type: webhook, url: "http://127.0.0.1:8080/input"}
"""  # noqa: E501
AGENT = "agents:\n  - id: mira\n    beliefs: b.md\n    events: e.jsonl\n"


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "beliefwatch.yaml").write_bytes(text.encode(encoding))
    return load_config(tmp_path / "beliefwatch.yaml")


def test_the_documented_values_are_the_built_in_ones(tmp_path):
    spelled_out, bare = load(tmp_path, DESIGN), load(tmp_path, AGENT)
    assert spelled_out.daemon == bare.daemon
    assert spelled_out.agents["mira"].settings == bare.agents["mira"].settings
    assert bare.agents["mira"].settings.idle.longest == 15 * DAY


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_like_a_clean_one(tmp_path, encoding):
    assert load(tmp_path, DESIGN.replace("\n", "\r\n"), encoding) == load(tmp_path, DESIGN)


def test_a_config_pasted_from_a_page_reads_like_a_clean_one(tmp_path):
    pasted = "```yaml\n" + DESIGN.replace(": ", ":\xa0").replace("  ", "\xa0\xa0") + "```\n"
    assert load(tmp_path, pasted) == load(tmp_path, DESIGN)


def test_paths_are_relative_to_the_file_and_variables_expand(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ana")
    monkeypatch.setenv("NAME", "a: [b")
    text = (
        "token: $${KEPT}${UNSET:-x}\nagents:\n- id: no\n  events: ~/e\n  beliefs:\n  - ${NAME}.md\n"
    )
    config = load(tmp_path, text)
    source = config.agents["no"].source
    assert (config.daemon.token, config.daemon.state_dir) == ("${KEPT}x", tmp_path / "state")
    assert (source.beliefs, str(source.events[0])) == ((tmp_path / "a: [b.md",), "/home/ana/e")


def test_an_agent_overrides_defaults_key_by_key_and_the_origin_is_known(tmp_path):
    text = f"defaults:\n  idle: {{after: 5d, min_turns: 4}}\n{AGENT}    idle: {{after: 1d}}\n"
    agent = load(tmp_path, text).agents["mira"]
    assert (agent.settings.idle.after, agent.settings.idle.min_turns) == (DAY, 4)
    assert agent.origins == {"idle.after": "agent", "idle.min_turns": "defaults"}


def test_what_people_write_is_understood(tmp_path):
    text = (
        f"x-shared: &shared {{token_budget: '30,000'}}\n{AGENT}    <<: *shared\n    ignore: Mood\n"
        "    quiet_hours: 22:00-07:00\n    nudge:\n    channel: {type: pull, confirm: no}\n"
    )
    agent = load(tmp_path, text).agents["mira"]
    assert (agent.settings.ignore, agent.settings.token_budget) == (("Mood",), 30_000)
    assert agent.channel.confirm is False


@pytest.mark.parametrize(
    ("text", "seconds"), [("90s", 90), ("1h30m", 5400), ("1.5 Days", 129600), ("0", 0)]
)
def test_durations(text, seconds):
    assert Duration.parse(text) == Duration.parse(str(Duration(seconds))) == seconds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("intervall: 5s\n", "line 1: intervall: unknown key `intervall`; did you mean `interval`?"),
        ("facts: {after: 2d}\n", "line 1: facts: belongs under `defaults`, or under an agent"),
        (AGENT + "    interval: 5s\n", "line 5: agents[0].interval: belongs at the top"),
        (
            "defaults:\n  idle:\n    min_turn: 3\n",
            "line 3: defaults.idle.min_turn: unknown key `min_turn`; did you mean `min_turns`?",
        ),
        (
            AGENT + "    chanel: {}\n",
            "line 5: agents[0].chanel: unknown key `chanel`; did you mean `channel`?",
        ),
        (
            AGENT + "    adapter: nanobott\n",
            "line 5: agents[0].adapter: unknown adapter `nanobott`; did you mean `nanobot`?",
        ),
        (AGENT + "    channel: {type: webhok}\n", "did you mean `webhook`?"),
        (AGENT + "    channel: {type: webhook}\n", "line 5: agents[0].channel: `url` is missing"),
        (
            AGENT + "    channel:\n      type: webhook\n      url: ftp://x\n",
            "line 7: agents[0].channel.url: `url` must start",
        ),
        (
            AGENT + "    channel: {type: file, path: e.jsonl}\n",
            "must not be the agent's beliefs or its event log",
        ),
        (AGENT + "    channel: {type: file, path: x/../b.md}\n", "must not be the agent's"),
        (AGENT.replace("e.jsonl", "'*.log'") + "    channel: {type: file, path: i.log}\n", "match"),
        (AGENT + "    idle: {after: 3}\n", "line 5: agents[0].idle.after: '3' is not a duration"),
        (AGENT + "    idle: {after: -3d}\n", "is not a duration"),
        (AGENT + "    idle: {min_turns: many}\n", "idle.min_turns: must be a whole number"),
        (AGENT + "    idle: {min_turns: -1}\n", "must be a whole number >= 0"),
        (AGENT + "    idle: 3d\n", "agents[0].idle: must be keys and values"),
        (AGENT + "    quality: {drop: 15}\n", "write it like 15% or 0.15"),
        (AGENT + "    timezone: Mars/Olympus\n", "is not a time zone"),
        (AGENT + "    quiet_hours: night\n", "write it like 22:00-07:00"),
        (AGENT + "    nudge: {exclude: ['(']}\n", "nudge.exclude: `exclude` has a bad pattern"),
        (AGENT + "    nudge: {template: '{{ dayz }}'}\n", "'dayz' is undefined"),
        (AGENT + "    nudge: {template: gone.txt}\n", "gone.txt"),
        (AGENT + "    events: f.jsonl\n", "line 5: agents[0].events: this key is given twice"),
        (AGENT + AGENT[8:], "line 5: agents[1].id: another agent already has the id `mira`"),
        ("agents:\n  - beliefs: b.md\n", "line 2: agents[0].id: each agent needs an `id`"),
        ("agents:\n  - id: mira\n    beliefs: b.md\n", "line 2: agents[0]: `events` is missing"),
        ("agents:\n  mira: {}\n", "line 1: agents: must be a list"),
        ("log_format: JSON\n", "line 1: log_format: unknown value `JSON`; did you mean `json`?"),
        (
            AGENT + "    fields:\n      roles:\n        Ann: usr\n",
            "line 7: agents[0].fields.roles.Ann: unknown value `usr`; did you mean `user`?",
        ),
        ("listen: localhost\n", "line 1: listen: 'localhost' is not an address"),
        ("token: ${NOT_SET_ANYWHERE}\n", "the environment variable NOT_SET_ANYWHERE is not set"),
        ("agents:\n\t- id: mira\n", "line 2: not valid YAML"),
        ("- a list\n", "must be keys and values"),
        pytest.param("a: " + "[" * 50_000, "line 1: ", id="deep"),
        ("x-a: &a [*a]\n", "too large or too deep"),
    ],
)
def test_an_error_names_the_file_the_line_the_key_and_the_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=r"beliefwatch\.yaml") as refused:
        load(tmp_path, text)
    assert message in str(refused.value)


@pytest.mark.parametrize("address", ["127.0.0.1:99999", "127.0.0.1:0", "127.0.0.1:x", "[::1", ""])
@pytest.mark.parametrize(
    "text",
    [
        AGENT + "    channel: {type: webhook, url: 'http://%s'}",
        AGENT + "    channel: {type: openai, url: 'http://%s'}",
        AGENT + "    truth: {url: 'http://%s'}",
        AGENT + "    judge: {url: 'http://%s'}",
        "meta: {deadman: 'http://%s'}",
        "agents: [{id: a, adapter: langgraph, url: 'http://%s'}]",
        "agents: [{id: a, adapter: hermes, channel: {type: hermes, url: 'http://%s'}}]",
        "agents: [{id: a, adapter: openclaw, channel: {type: openclaw, url: 'http://%s'}}]",
        "agents: [{id: a, adapter: letta, channel: {type: letta, url: 'ws://%s'}}]",
    ],
)
def test_every_url_is_checked_at_load_and_not_repeated(tmp_path, text, address):
    with pytest.raises(UserError, match=r"line \d: .*(url|deadman)` must start with") as refused:
        load(tmp_path, text % f"{address}/hunter2")
    assert "hunter2" not in str(refused.value)


def test_the_published_schema_is_current_and_tells_good_from_bad():
    schema = json.loads((ROOT / "docs" / "beliefwatch.schema.json").read_text())
    assert schema == json.loads(json.dumps(json_schema())), "run: beliefwatch init --schema"
    jsonschema.validate(yaml.safe_load(DESIGN), schema)
    for right, wrong in (("min_turns", "min_turn"), ("url", "uri"), ("    events", "    event")):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(DESIGN.replace(right, wrong)), schema)


def test_every_setting_is_in_the_docs():
    def keys(schema):
        if isinstance(schema, dict):
            yield from schema.get("properties", ())
            schema = list(schema.values())
        for inner in schema if isinstance(schema, list) else ():
            yield from keys(inner)

    words = set(
        re.findall(r"\w+", " ".join(page.read_text() for page in (ROOT / "docs").rglob("*.md")))
    )
    assert set(keys(json_schema())) - words == set()
