"""How well facts are found and matched, on owners that no model was fitted or tuned on.

Usage: python -m benchmarks.facts.owners [--dev] [--owners N] [--turns N] [--url URL ...]

The owners are model-written and model-labelled. It prints counts only, so that their words stay
unseen. A fact has two wordings that hold it (`saved`), one on its topic that does not (`near`),
and sometimes an entry that it makes wrong (`replaces`). Thresholds are chosen with --dev, on
other owners of the same form.
"""

import argparse
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from benchmarks.findings import wilson
from triggers.domain.settings import MINUTE, Duration
from triggers.facts.model import FactModel, Match, TurnFacts
from triggers.text.salience import weigh
from watcher.config.lab import FactEndpoint
from watcher.errors import ModelError
from watcher.models.chat_facts import ChatFactModel
from watcher.models.local import LocalFactModel
from watcher.models.model_files import ModelFiles

Turn = dict[str, Any]
Outcome = tuple[str, bool]  # a measure, and whether one case of it was a hit

OWNERS = Path(__file__).parent / "data/test-owners"
DEV_OWNERS = OWNERS.with_name("dev-owners")
_BATCH, _RECALL = 10, 0.85


def answers(ask: Callable[[list[str]], list[Any]], texts: list[str], failed: Any) -> list[Any]:
    """A request that fails counts against the model."""
    given = []
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        try:
            given += ask(batch)
        except ModelError as error:
            print(f"No answer: {error}")
            given += [failed] * len(batch)
    return given


def finding(model: FactModel, turns: Sequence[Turn]) -> Iterator[Outcome]:
    every = answers(model.find, [turn["text"] for turn in turns], TurnFacts(understood=False))
    for turn, found in zip(turns, every, strict=True):
        is_fact = turn["kind"] == "fact"
        yield "find: not understood", not found.understood
        for name, said in ("find", bool(found.statements)), ("rules", weigh(turn["text"]) >= 2):
            if said:
                yield f"{name}: precision", is_fact
            if is_fact:
                yield f"{name}: recall", said
        if not is_fact:
            yield f"taken for a fact: {turn['kind']}", bool(found.statements)
    # The usual point on the curve. The product's own threshold is not chosen here.
    said = [(f.confidence, t["kind"]) for t, f in zip(turns, every, strict=True) if f.statements]
    hits = [kind == "fact" for _, kind in sorted(said, key=lambda one: -one[0])]
    needed = _RECALL * sum(turn["kind"] == "fact" for turn in turns)
    enough = next((n for n, count in enumerate(accumulate(hits), 1) if count >= needed), 0)
    yield from ((f"find: precision at recall {_RECALL}", hit) for hit in hits[:enough])


def matching(model: FactModel, facts: Sequence[Turn]) -> Iterator[Outcome]:
    """Each fact against two beliefs files that hold half of the facts, and two with the rest."""

    def match(entries: list[str]) -> list[Match]:
        said = [fact["text"] for fact in facts]
        return answers(lambda batch: model.match(batch, entries), said, Match(understood=False))

    for wording in (0, 1):
        for half in (0, 1):
            # A fact that is not held has its near miss there, and what it replaces.
            entries, replaced = [], {}
            for number, fact in enumerate(facts):
                entries.append(fact["saved"][wording] if number % 2 == half else fact["near"])
                if number % 2 != half and "replaces" in fact:
                    replaced[number] = len(entries)
                    entries.append(fact["replaces"])
            for number, found in enumerate(match(entries)):
                is_held = number % 2 == half
                right = found.understood and bool(found.holders) == is_held
                yield "match: held or not", right
                yield f"match: {f'wording {wording + 1}' if is_held else 'not held'}", right
                if not is_held:
                    holders = {entries[place] for place in found.holders}
                    own = {facts[number]["near"], facts[number].get("replaces")}
                    yield "taken for a holder: near miss", facts[number]["near"] in holders
                    yield "taken for a holder: unrelated", bool(holders - own)
                if not wording and number in replaced:
                    yield "match: replaced entry found", replaced[number] in found.conflicts


def report(counts: Counter[Outcome]) -> None:
    for measure in sorted({measure for measure, _ in counts}):
        hits = counts[measure, True]
        print(f"{measure:34}{wilson(hits, hits + counts[measure, False])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="score the development owners")
    parser.add_argument("--owners", type=int, help="score only the first N")
    parser.add_argument("--turns", type=int, help="score only the first N of each owner")
    parser.add_argument("--url", help="an OpenAI-compatible endpoint; its key is $API_KEY")
    parser.add_argument("--model", default="")
    parser.add_argument("--only", choices=("find", "match"))
    args = parser.parse_args()
    model: FactModel = LocalFactModel(ModelFiles())
    if args.url:
        token, timeout = os.getenv("API_KEY", ""), Duration(10 * MINUTE)
        endpoint = FactEndpoint(url=args.url, model=args.model, token=token, timeout=timeout)
        model = ChatFactModel(endpoint, spend=lambda most: None)
    owners = [
        [json.loads(line) for line in path.read_bytes().splitlines()[: args.turns]]
        for path in sorted((DEV_OWNERS if args.dev else OWNERS).glob("*.jsonl"))[: args.owners]
    ]
    counts: Counter[Outcome] = Counter()
    if args.only != "match":
        counts.update(finding(model, [turn for turns in owners for turn in turns]))
    for turns in owners if args.only != "find" else ():
        counts.update(matching(model, [turn for turn in turns if turn["kind"] == "fact"]))
    report(counts)


if __name__ == "__main__":
    main()
