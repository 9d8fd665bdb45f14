"""How often `superseded` and `unsaved` are right, on public data.

Usage: python -m benchmarks.findings DATA_FOLDER

With BELIEFWATCH_FACT_MODEL=off it measures the word rules alone.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.evidence import sessions, speakers
from triggers.audit import AuditState, list_findings, take_beliefs, take_turns
from triggers.domain.beliefs import Diff, Entry
from triggers.domain.events import Event, Kind, Quote
from triggers.domain.reasons import Reason
from triggers.domain.settings import DAY, HOUR
from triggers.settings.audit import AuditRule
from triggers.text.authorship import own_words
from triggers.text.masking import quotable, shorten
from watcher.models.local import LocalFactModel
from watcher.models.model_files import ModelFiles
from watcher.replay.cached_model import CachedModel

MODES = ("kept up", "frozen halfway", "first sight")
MODEL = None if ModelFiles().is_off else CachedModel(LocalFactModel(ModelFiles()))


def wilson(hits: int, total: int, scale: int = 1) -> str:
    if not total:
        return "not measured"
    z2 = 1.96**2
    middle = (hits + z2 / 2) / (total + z2)
    margin = (z2 * (hits * (total - hits) / total + z2 / 4)) ** 0.5 / (total + z2)
    low, high = max(0.0, middle - margin) * scale, (middle + margin) * scale
    return f"{hits / total * scale:.2f} ({low:.2f} to {high:.2f}; {hits} of {total})"


def outdated(turns: Sequence[Event], entries: list[Entry]) -> list[tuple[str, Quote]]:
    """The entries that the fact model sets against the facts in these turns, as the daemon asks."""
    if MODEL is None or not entries:
        return []
    own = [(t.at, text) for t in turns if t.kind is Kind.OWNER and (text := own_words(t.text))]
    found = zip(own, MODEL.find([text for _, text in own]), strict=True)
    facts = [Quote(at, shorten(text)) for (at, _), each in found for text in each.statements]
    matches = MODEL.match([fact.text for fact in facts], [entry.text for entry in entries])
    return [
        (quotable(entries[match.conflicts[0]].text) or "", fact)
        for fact, match in zip(facts, matches, strict=True)
        if match.understood and match.conflicts and not match.holders
    ]


def alarms(
    state: AuditState, entries: list[Entry], now: float, turns: Sequence[Event]
) -> list[Reason]:
    found = list_findings(state, entries, AuditRule(), (), now, None, outdated(turns, entries))
    return [reason for reason in found if reason.kind in ("superseded", "unsaved")]


def flags_update(earlier: str, later: str) -> bool:
    """The earlier turn stands as the only belief, and the owner then says the later one."""
    state, entries, turns = AuditState(), [Entry(earlier)], [Event(DAY, Kind.OWNER, later)]
    take_beliefs(state, entries, Diff(tuple(entries)), 0, first_sight=True)
    take_turns(state, turns, entries, ())
    return any(reason.kind == "superseded" for reason in alarms(state, entries, 2 * DAY, turns))


def report_pairs(title: str, rows: list[dict[str, str]]) -> None:
    flagged = [row for row in rows if flags_update(row["earlier"], row["later"])]
    hits = sum(row["label"] == "update" for row in flagged)
    print(f"{title}\n  precision {wilson(hits, len(flagged))}")
    print(f"  recall    {wilson(hits, sum(row['label'] == 'update' for row in rows))}")


def replay(sample: dict[str, Any], owner: str, mode: str) -> list[Reason]:
    """One speaker is the owner, the other the agent; the data's observations are the beliefs."""
    dated = list(sessions(sample))
    state = AuditState()
    raised: dict[str, Reason] = {}
    entries: list[Entry] = []
    log: list[Event] = []
    if mode != "first sight":
        take_beliefs(state, entries, Diff(), 0, first_sight=True)
    for number, start, turns in dated:
        events = [
            Event(
                start + 30 * n, Kind.OWNER if turn["speaker"] == owner else Kind.REPLY, turn["text"]
            )
            for n, turn in enumerate(turns)
        ]
        noted = sample["observation"].get(f"session_{number}_observation", {}).get(owner, [])
        added = tuple(Entry(text) for text, *_ in noted)
        if mode == "first sight":
            log, entries = log + events, [*entries, *added]
            continue
        for event in events:
            take_turns(state, [event], entries, ())
        if mode == "kept up" or number <= len(dated) / 2:
            entries = [*entries, *added]
            take_beliefs(state, entries, Diff(added), events[-1].at + 60, first_sight=False)
        found = alarms(state, entries, events[-1].at + HOUR, events)
        raised |= {reason.key: reason for reason in found}
    if mode == "first sight":
        take_turns(state, log, entries, ())
        take_beliefs(state, entries, Diff(tuple(entries)), log[-1].at, first_sight=True)
        return alarms(state, entries, log[-1].at + HOUR, log)
    return list(raised.values())


def replay_requests(item: dict[str, Any]) -> tuple[int, list[Reason]]:
    """A talk with an assistant, whose one belief is the preference that the user lets drop."""
    state, entries = AuditState(), [Entry(item["preference"])]
    take_beliefs(state, entries, Diff(tuple(entries)), 0, first_sight=True)
    turns = []
    for n, exchange in enumerate(item["conversation"].values(), 1):
        turns.append(said := Event(60 * n, Kind.OWNER, exchange["user"]))
        take_turns(state, [said, Event(60 * n + 5, Kind.REPLY, exchange["assistant"])], entries, ())
    return len(turns), alarms(state, entries, DAY, turns)


def report_alarms(title: str, raised: list[Reason], turns: int, show: bool) -> None:
    kinds = dict(Counter(reason.kind for reason in raised))
    print(f"  {title:15} {wilson(len(raised), turns, 100)} {kinds}")
    for reason in raised if show else ():
        print("    ", reason.kind, reason.entries, [quote.text for quote in reason.quotes])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with updates/, locomo/ and prefeval/")
    parser.add_argument("--show", action="store_true", help="print each alarm")
    arguments = parser.parse_args()
    data = arguments.data
    lines = (data / "updates/pairs.jsonl").read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    report_pairs("Superseded, on all update pairs", rows)
    report_pairs("On every second pair, not used in development", rows[1::2])

    print("Alarms per 100 owner turns, each counted as false")
    samples = json.loads((data / "locomo/locomo.json").read_text("utf-8"))
    turns = sum(len(session) for sample in samples for _, _, session in sessions(sample))
    for mode in MODES:
        raised = [r for s in samples for owner in speakers(s) for r in replay(s, owner, mode)]
        report_alarms(mode, raised, turns, arguments.show)
    talks = [
        replay_requests(item)
        for path in sorted(data.glob("prefeval/persona-driven/*.json"))
        for item in json.loads(path.read_text("utf-8"))
    ]
    raised = [reason for _, reasons in talks for reason in reasons]
    report_alarms("PrefEval", raised, sum(count for count, _ in talks), arguments.show)


if __name__ == "__main__":
    main()
