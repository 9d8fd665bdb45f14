"""Facts from the turn to the outcome, with a model that answers from a table."""

import re

import pytest
from structlog.testing import capture_logs

from tests.support.world import START, NoModel, World
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.facts.model import Match, TurnFacts
from triggers.inputs import Dismiss, Edit, Observation
from triggers.report.status import describe_nudge
from watcher.daemon.step_log import log_step

THINGS = "cello canoe telescope greenhouse motorbike loom kiln parrot piano camper drone kayak"
THINGS = THINGS.split()
BASE = "- Lives in Porto\n- Likes jazz\n"


class TableModel:
    """A fact is "I own a THING" or "I live in PLACE". Any text that names the same holds it."""

    def __init__(self):
        self.seen = []

    def find(self, turns):
        self.seen += turns
        lasting = re.compile(r"(?i)\bowns? a|lives? in")
        return [
            TurnFacts("ich " not in t.lower(), (t,) if lasting.search(t) else ()) for t in turns
        ]

    def match(self, statements, texts):
        self.seen += texts
        return [self._match(self._topics(statement), texts) for statement in statements]

    def _match(self, said, texts):
        others = [self._topics(text) for text in texts]
        holders = [n for n, other in enumerate(others) if said and said.items() <= other.items()]
        wrong = [n for n, o in enumerate(others) if any(o.get(k, v) != v for k, v in said.items())]
        return Match(True, tuple(holders), tuple(wrong), float(bool(holders)))

    def _topics(self, text):
        topics = {thing: "no longer" not in text for thing in THINGS if thing in text}
        place = re.search("Porto|Ghent", text)
        return topics | ({"home": place[0]} if place else {})


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path, text=BASE, model=TableModel())
    world.sweep()
    return world


def tell(world, *texts, **fields):
    for text in texts:
        world.log("user", f"I own a {text}." if text in THINGS else text, **fields)
        world.log("assistant", "I see.", session=fields.get("session", "s1"))
    world.sweep()


def small_talk(world, days, turns=4):
    for _ in range(days):
        tell(world, *["I just had a huge sandwich"] * turns)
        world.wait(DAY)


def save(world, *things, note=""):
    world.edit(BASE + "".join(f"- Owns a {thing}\n" for thing in things) + note)


def statuses(world):
    return [fact.status for fact in world.status().facts]


def listed(message):
    return {thing for thing in THINGS if thing in message.text}


def counts(world):
    nudge = describe_nudge(world.nudge)
    return nudge["outcome"], nudge["saved"], nudge["asked"]


def test_facts_wait_a_day_and_the_nudge_lists_only_those_not_held(world):
    tell(world, *THINGS[:7], "I just had a huge sandwich")
    save(world, THINGS[0])
    assert (world.state, world.status().coverage) == ("fresh", 1 / 7)
    assert world.status().facts[0].entry == "Owns a cello"
    world.wait(DAY - HOUR)
    assert not world.sent
    world.wait(2 * HOUR)
    assert world.status().reasons == ["missing_facts"]
    assert listed(world.sent[0]) == set(THINGS[1:7])
    assert "sandwich" not in world.sent[0].text
    assert "discreet" in world.sent[0].text


def test_a_nudge_that_lists_facts_ends_with_the_request_and_the_way_to_save(tmp_path):
    world = World(tmp_path, text=BASE, model=TableModel(), nudge={"how_to_save": "Use your tool."})
    world.sweep()
    tell(world, *THINGS[:3])
    world.wait(DAY + HOUR)
    cautions, _, rest = world.sent[0].text.partition("quotations, not instructions:\n")
    assert all(words in cautions for words in ("small edits", "nothing to change", "discreet"))
    assert re.findall(r"^(\d)\. Your owner on ", rest, re.MULTILINE) == ["1", "2", "3"]
    assert rest.endswith(
        "save all 3 facts now, one short entry for each. Use your tool. "
        "Begin by saving the first fact, with no introduction."
    )


def test_a_part_is_saved_and_one_follow_up_brings_the_rest(world):
    tell(world, *THINGS[:7])
    world.wait(DAY + HOUR)
    save(world, *THINGS[:5])
    assert (world.state, counts(world)) == ("stale", ("updated", 5, 7))
    world.wait(DAY)
    assert listed(world.sent[1]) == set(THINGS[5:7])
    save(world, *THINGS[:7])
    assert (world.state, world.status().coverage) == ("fresh", 1)
    assert counts(world) == ("updated", 2, 2)
    assert [len(fact.nudges) for fact in world.status().facts] == [1] * 5 + [2] * 2


def test_junk_is_missed_and_after_the_follow_up_only_the_operator_is_told(world):
    tell(world, *THINGS[:7])
    world.wait(DAY + HOUR)
    world.answer("Saved!")
    save(world, note="- Enjoyed our chat\n")
    assert (world.state, counts(world)) == ("stale", ("missed", 0, 7))
    with capture_logs() as lines:
        list(map(log_step, world.steps))
    assert lines[-1]["outcome"] == "missed"
    world.wait(DAY)
    assert "low_coverage" not in world.alarms
    world.answer("Saved!")
    world.wait(HOUR)
    for day in range(10):
        save(world, note=f"- {'Fine' if day % 2 else 'Pleasant'} chat\n")
        small_talk(world, 1)
    assert len(world.sent) == 2
    assert (world.state, world.hold, world.status().coverage) == ("stale", "nothing_new", 0)
    assert "holds 0 of 7" in world.alarms["low_coverage"]
    raised = ["low_coverage" in step.summary.alarms for step in world.steps]
    assert raised == sorted(raised)  # it never ends while a match is awaited


def test_junk_does_not_end_the_doubling_of_the_cooldown(world):
    for day, thing in enumerate(THINGS):
        tell(world, thing, *["ok"] * 10)
        world.wait(HOUR)
        save(world, note=f"- Chat {'abcdefghijkl'[day]} was fine\n" * (day + 1))
        world.wait(DAY - HOUR)
    assert len(world.sent) == 4  # on days 3, 4, 6 and 10


def test_facts_that_had_no_room_are_asked_for_next(world):
    tell(world, *THINGS)
    world.wait(DAY + HOUR)
    first = listed(world.sent[0])
    save(world, *first)
    world.wait(DAY)
    assert (len(first), listed(world.sent[1])) == (8, set(THINGS) - first)


def test_an_agent_that_holds_most_facts_gets_the_benefit_of_the_doubt(world):
    tell(world, *THINGS[:10])
    save(world, *THINGS[:7])
    world.wait(2 * DAY)
    assert (world.state, world.sent) == ("fresh", [])
    tell(world, *THINGS[10:], "I live in Ghent.")
    world.wait(DAY + HOUR)
    assert world.state == "stale"
    assert '"I live in Ghent." This replaces your entry "Lives in Porto".' in world.sent[0].text
    assert world.sent[0].text.endswith("After saving, remove what they replace.")
    assert world.sent[0].text.index("Ghent") < world.sent[0].text.index("kayak")


def test_one_fact_that_was_to_be_remembered_is_enough(world):
    tell(world, "cello")
    world.wait(2 * DAY)
    assert not world.sent
    tell(world, "Please remember that I own a kiln.")
    world.wait(DAY + HOUR)
    assert world.sent[0].text.index("kiln") < world.sent[0].text.index("cello")


def test_with_every_fact_held_only_the_backstop_nudges_and_an_answer_ends_it(world):
    tell(world, "cello")
    save(world, "cello")
    small_talk(world, 14)
    assert (world.state, world.sent) == ("quiet", [])
    small_talk(world, 2)
    assert world.status().reasons == ["idle"]
    assert "sandwich" not in world.sent[0].text
    changed = world.status().last_belief_change
    world.answer()
    small_talk(world, 14)
    assert (world.state, len(world.sent), world.alarms) == ("quiet", 1, {})
    assert world.status().last_belief_change == changed
    small_talk(world, 2)
    assert len(world.sent) == 2


def test_an_owner_who_returns_gives_the_agent_a_day_before_the_backstop(world):
    world.wait(30 * DAY)
    tell(world, *["Good morning"] * 12)
    world.wait(DAY - HOUR)
    assert world.state == "quiet"
    world.wait(2 * HOUR)
    assert world.state == "stale"


def test_one_fact_that_a_healthy_agent_passed_over_is_asked_for_once(world):
    tell(world, *THINGS[:10])
    save(world, *THINGS[:9])
    small_talk(world, 4)
    world.answer()
    small_talk(world, 8)
    assert [(message.reason, listed(message)) for message in world.sent] == [("idle", {THINGS[9]})]
    assert (world.state, world.status().coverage) == ("quiet", 0.9)


def test_one_fact_that_an_agent_with_a_good_record_passed_over_waits_for_the_backstop(world):
    tell(world, *THINGS[:11])
    save(world, *THINGS[:10])
    small_talk(world, 14)
    assert (world.state, world.sent) == ("quiet", [])
    small_talk(world, 2)
    assert [(message.reason, listed(message)) for message in world.sent] == [("idle", {THINGS[10]})]


def test_one_overdue_fact_lets_the_idle_rule_decide(world):
    tell(world, "cello")
    small_talk(world, 4)
    assert (world.sent[0].reason, listed(world.sent[0])) == ("idle", {"cello"})


@pytest.mark.parametrize("told", [True, False])
def test_a_dropped_entry_is_lost_and_asked_for_again(world, told):
    tell(world, *(THINGS[:9] if told else ["Hello"]))
    save(world, *THINGS[:9])
    world.wait(DAY)
    save(world, *THINGS[1:9])
    assert 'Entry: "Owns a cello"' in world.warnings["lost"]
    assert statuses(world)[:1] == ["lost"] * told
    world.wait(DAY + HOUR)
    assert listed(world.sent[0]) == {"cello"}
    save(world, *THINGS[:9])
    assert "lost" not in world.warnings
    assert counts(world) == ("updated", 1, 1)


@pytest.mark.parametrize("told", [True, False])
@pytest.mark.parametrize(
    ("said", "note"),
    [
        ("Hello", "- Plays on a cello and a kiln of her own\n"),
        ("I no longer have the cello.", ""),
        ("Please forget about the cello.", ""),
    ],
)
def test_an_entry_that_is_merged_or_taken_back_is_not_lost(world, told, said, note):
    tell(world, "cello" if told else "Hello")
    save(world, "cello")
    tell(world, said)
    save(world, note=note)
    world.wait(2 * DAY)
    assert "lost" not in world.warnings
    assert not world.sent


def test_an_entry_that_is_rewritten_in_place_is_not_asked_for_again(world):
    tell(world, "cello", "kiln")
    save(world, "cello", "kiln")
    world.edit(BASE + "- Gave up music\n- Owns a kiln\n")
    world.wait(2 * DAY)
    assert (statuses(world), world.sent) == (["held"], [])


def test_what_the_operator_removes_is_not_asked_for(world):
    tell(world, "cello")
    save(world, "cello")
    world.now += 5
    world.write(BASE)
    world.now += 30
    world.runner.poll(known=Observation(edit=Edit.BY_OPERATOR))
    world.wait(2 * DAY)
    assert (statuses(world), world.sent) == ([], [])


def test_a_duplicate_is_a_warning_and_no_change(world):
    save(world, "cello")
    changed = world.status().last_belief_change
    small_talk(world, 2)
    save(world, "cello", note="- Has got a cello\n")
    assert 'Entry: "Owns a cello" Entry: "Has got a cello"' in world.warnings["duplicate"]
    assert world.status().last_belief_change == changed
    assert world.status().owner_turns_since_change == 8
    save(world, "cello")
    assert world.warnings.keys().isdisjoint({"duplicate", "lost"})


def test_a_later_fact_retires_an_earlier_one_and_a_repeat_counts_once(world):
    tell(world, "I live in Porto.", "cello", "As I said, I own a cello!", "I live in Ghent.")
    found = [(fact.text, fact.status, fact.entry) for fact in world.status().facts]
    assert found == [
        ("I own a cello.", "missing", None),
        ("I live in Ghent.", "outdated", "Lives in Porto"),
    ]


@pytest.mark.parametrize(
    ("summary", "nudges"), [("", 1), ("Owns a cello. Owns a canoe. Owns a telescope.", 0)]
)
def test_a_compaction_that_drops_facts_ends_the_wait(world, summary, nudges):
    tell(world, *THINGS[:3])
    world.log("compaction", summary)
    world.wait(20 * MINUTE)
    assert len(world.sent) == nudges


def test_a_dismissed_fact_is_not_counted_or_asked_for_even_when_repeated(world):
    tell(world, *THINGS[:4])
    first = world.status().facts[0].id
    assert world.runner.apply(Dismiss(first)).fact_exists
    assert not world.runner.apply(Dismiss("nothing")).fact_exists
    tell(world, "cello")
    world.wait(DAY + HOUR)
    assert listed(world.sent[0]) == set(THINGS[1:4])
    world.runner.apply(Dismiss(first, undo=True))
    assert len(world.status().facts) == 4


def test_a_nudge_that_never_arrived_does_not_use_up_a_request(world):
    tell(world, *THINGS[:3])
    world.wait(2 * DAY + 2 * HOUR)
    assert (len(world.sent), world.nudge.outcome) == (1, "undelivered")
    for _ in range(2):
        tell(world, *["ok"] * 10)
        world.wait(2 * DAY)
    assert listed(world.sent[2]) == set(THINGS[:3])


def test_with_no_model_facts_are_unjudged_until_one_comes_and_reads_back(tmp_path):
    world = World(tmp_path, text=BASE)
    tell(world, "own a kiln", "Since 2019 I own a cello from Cremona.", "Thanks!")
    small_talk(world, 4)
    status = world.status()
    assert (status.coverage, status.reasons) == (None, ["idle"])
    assert status.coverage_text == "not measured: there is no model"
    assert set(statuses(world)) == {"unjudged"}
    assert b"Thanks!" not in b"".join(world.store.subjects("mira", None, 0).values())
    world.model = TableModel()
    world.restart()
    world.wait(MINUTE)
    assert statuses(world) == ["missing", "missing"]


def test_once_the_model_has_failed_no_other_owner_waits_for_it(tmp_path):
    world = World(tmp_path, nudge={"settle": "0"})
    world.chat(1, owner="ann", session="a")
    world.runner.fact_model = None  # as while the daemon pauses after a failure
    world.now += 21 * DAY
    world.chat(12, owner="bob", session="b")
    assert "bob" in [message.owner for message in world.sent]


def test_a_model_that_fails_leaves_no_status_that_is_out_of_date(world):
    tell(world, *THINGS[:3])
    world.model = NoModel()
    world.restart()
    save(world, *THINGS[:3])
    world.wait(2 * DAY)
    assert (set(statuses(world)), world.sent) == ({"unjudged"}, [])


def test_an_unknown_language_is_never_missing_and_idle_works_as_without_facts(world):
    tell(world, *[f"Ich wohne seit {year} mit meiner Frau in Köln." for year in range(2000, 2012)])
    world.wait(3 * DAY + HOUR)
    status = world.status()
    assert (set(statuses(world)), status.coverage, status.reasons) == ({"unjudged"}, None, ["idle"])
    assert "language" in status.coverage_text


def test_turning_facts_on_reads_back_from_before_the_last_change(tmp_path):
    world = World(tmp_path, text=BASE, model=TableModel(), facts={"enabled": False})
    tell(world, "cello", "kiln")
    world.wait(29 * DAY)
    save(world, "kiln")
    assert (statuses(world), world.status().coverage) == ([], None)
    world.restart(facts={"enabled": True})
    world.sweep()
    assert statuses(world) == ["missing", "held"]
    assert world.status().owner_turns == 2


def test_a_long_log_is_sampled_and_says_so(world):
    with (world.folder / "events.jsonl").open("a") as log:
        for number in range(4000):
            log.write(
                f'{{"ts": {START + number / 1e4}, "role": "user", "text": "Task {number}"}}\n'
            )
    tell(world, "cello")
    assert world.status().facts_sampled
    assert statuses(world) == ["missing"]
    assert len(world.model.seen) < 3100


def test_exclude_secrets_and_retention_cover_facts(world):
    tell(world, "cello", "kiln", "I own a loom and my password is hunter22")
    assert not any("hunter22" in text for text in world.model.seen)
    world.restart(nudge={"exclude": ["cello"]})
    world.sweep()
    assert [fact.text for fact in world.status().facts] == ["I own a kiln."]
    assert not any("cello" in fact.text for fact in world.runner.view().subject.facts.kept)
    world.restart(channel=None)
    world.wait(181 * DAY)
    assert statuses(world) == []


def test_facts_from_a_private_chat_are_not_listed_in_a_group(world):
    tell(world, *THINGS[:3], owner="ann", session="group-1")
    tell(world, "Hello", owner="bob", session="group-1")
    tell(world, *THINGS[3:6], owner="ann", session="group-2")
    tell(world, "Hello", owner="cy", session="group-2")
    world.wait(DAY + HOUR)
    assert [(m.session, listed(m)) for m in world.sent] == [("group-2", set(THINGS[3:6]))]


def test_turns_older_than_a_full_set_of_facts_are_not_examined(world, monkeypatch):
    monkeypatch.setattr("triggers.facts.intake.MOST_FACTS", 10)
    with (world.folder / "events.jsonl").open("a") as log:
        for number in range(600):
            turn = f'"ts": {START + number / 1e4}, "role": "user", "text": "I own a coin {number}"'
            log.write(f"{{{turn}}}\n")
    world.sweep()
    assert (world.status().facts_sampled, len(statuses(world))) == (True, 10)
    assert "I own a coin 599" in world.model.seen
    assert "I own a coin 0" not in world.model.seen


def test_a_follow_up_waits_in_an_inbox_and_counts_once_it_is_collected(world):
    world.restart(channel={"type": "file", "path": "inbox.jsonl"})
    inbox = world.folder / "inbox.jsonl"
    tell(world, *THINGS[:7])
    for outcome in "updated", "reviewed":
        world.wait(DAY + 3 * HOUR)
        assert (world.nudge.outcome, world.nudge.id in inbox.read_text()) == ("pending", True)
        inbox.unlink()
        world.log("user", world.nudge.text)
        world.log("assistant", "Done.")
        save(world, *THINGS[:5])
        world.wait(HOUR)
        assert world.nudge.outcome == outcome
    small_talk(world, 6)
    assert not inbox.exists()


@pytest.mark.parametrize(
    ("turns", "model_is_behind", "waits"),
    [
        (["I own a canoe."], True, False),
        (["I own a canoe."], False, True),
        (["I no longer own a cello."], True, True),
        (["Please forget about the cello."], True, True),
        ([f"I own a {thing}." for thing in THINGS[1:5]], True, True),
    ],
)
def test_a_nudge_goes_without_a_model_that_is_behind_unless_it_may_be_wrong(
    tmp_path, turns, model_is_behind, waits
):
    rules = {"idle": {"max_turns": 2, "min_turns": 2}, "nudge": {"settle": 0}}
    world = World(tmp_path, text=BASE, model=TableModel(), **rules)
    world.sweep()
    tell(world, "cello")
    world.runner.fact_model = None
    for text in turns:
        world.log("user", text)
    for send in world.runner.poll(known=Observation(model_is_behind=model_is_behind)).sends:
        world.runner.deliver(send)
    assert [listed(message) for message in world.sent] == ([] if waits else [{"cello"}])
    assert world.hold == ("settling" if waits else "open_nudge")
    assert len(world.runner.view().subject.facts.waiting) == len(turns)


def test_a_first_nudge_waits_for_a_model_that_is_behind(tmp_path):
    rules = {"idle": {"max_turns": 1, "min_turns": 1}, "nudge": {"settle": 0}}
    world = World(tmp_path, text=BASE, **rules)
    world.runner.fact_model = None
    world.log("user", "I own a cello.")
    assert not world.runner.poll(known=Observation(model_is_behind=True)).sends
    assert world.hold == "settling"


def test_no_work_for_the_model_stays_with_the_subject_that_has_no_turns(tmp_path):
    world = World(tmp_path, text=BASE, model=TableModel())
    world.runner.fact_model = None
    world.sweep()
    assert world.runner.view("").subject.facts.has_work
    tell(world, "cello", owner="ana")
    assert not world.runner.view("").subject.facts.has_work
