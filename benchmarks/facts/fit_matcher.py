"""Fits watcher/models/alignment.npz, which matches facts with entries.

    uv run --with torch python -m benchmarks.facts.fit_matcher MODEL_FOLDER

It reads data/pairs, all model-written and model-labelled, and never the test owners. With
--validate after the folder it writes nothing, and scores each writer's facts as `owners` does,
with a network that was fitted without them.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.facts.owners import matching, report
from benchmarks.facts.pairs import LABELS, Pair, Remembering, owner_pairs, owners, pairs, rewordings
from triggers.matching.claims import claims
from triggers.matching.features import Features
from triggers.matching.matcher import pair_features
from watcher.models.alignment import MIDDLE, SCALE, SHARPNESS, WEIGHTS, Alignment
from watcher.models.embedder import WIDTH, Embedder
from watcher.models.matching import match_all, wording

NETWORKS, EPOCHS, WORD, HIDDEN, BATCH = 4, 4, 32, 64, 64
WRITERS = "ab"
_SIDES = "said", "text"


class Example(NamedTuple):
    pair: Pair
    said: Tensor  # token vectors
    text: Tensor
    rows: list[Features]


class Batch(NamedTuple):
    tokens: list[Tensor]  # of both sides, standardised
    present: list[Tensor]
    cosines: Tensor
    rows: Tensor
    example_of_row: Tensor
    labels: Tensor
    weights: Tensor


def examples(embedder: Embedder, data: Iterable[Pair]) -> Iterator[Example]:
    for pair in data:
        sides = claims(pair.statement), claims(pair.text)
        if rows := list(pair_features(*sides, embedder.cosine)):
            tokens = (torch.from_numpy(embedder.middle_vectors(wording(side))) for side in sides)
            yield Example(pair, *tokens, rows)


def batch(chosen: Sequence[Example], names: Sequence[str], mean: Tensor, spread: Tensor) -> Batch:
    tokens = [
        nn.utils.rnn.pad_sequence([getattr(e, side) for e in chosen], True) for side in _SIDES
    ]
    said, text = (functional.normalize(side, dim=2) for side in tokens)
    labels = torch.from_numpy(np.array([LABELS[e.pair.label] for e in chosen], np.float32))
    rows = [[row.get(name, 0) for name in names] for e in chosen for row in e.rows]
    return Batch(
        [((side - mean) / spread).bfloat16() for side in tokens],
        [(side[..., :1] != 0).float() for side in tokens],
        said @ text.mT,
        torch.from_numpy(np.array(rows, np.float32)),
        torch.tensor([number for number, e in enumerate(chosen) for _ in e.rows]),
        labels.nan_to_num(),
        torch.tensor([[e.pair.weight] for e in chosen]) * ~labels.isnan(),
    )


class Network(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.word = nn.Linear(WIDTH, WORD)
        self.said, self.text = nn.Linear(3 * WORD, WORD), nn.Linear(3 * WORD, WORD)
        self.said_nearest, self.text_nearest = nn.Linear(1, WORD), nn.Linear(1, WORD)
        self.pooled, self.row = nn.Linear(4 * WORD, HIDDEN), nn.Linear(features, HIDDEN)
        self.answer = nn.Linear(HIDDEN, 2)

    def forward(self, given: Batch) -> Tensor:
        """A pair of texts scores as its best row."""
        words = [self._words(tokens) for tokens in given.tokens]
        pooled = []
        for ours, cosines in enumerate((given.cosines, given.cosines.mT)):
            name, present, theirs = _SIDES[ours], given.present[ours], 1 - ours
            cosines = cosines + 5 * (given.present[theirs].mT - 1)
            aligned = (SHARPNESS * cosines).softmax(2) @ words[theirs]
            compared = torch.cat([words[ours], aligned, (words[ours] - aligned).abs()], 2)
            nearest = (cosines.amax(2, True) - MIDDLE) * SCALE
            found = getattr(self, name)(compared) + getattr(self, f"{name}_nearest")(nearest)
            found = found.relu() * present
            pooled += [found.amax(1), found.sum(1) / present.sum(1)]
        hidden = self.pooled(functional.dropout(torch.cat(pooled, 1), 0.2))[given.example_of_row]
        logits = self.answer((hidden + self.row(functional.dropout(given.rows, 0.1))).relu())
        places = given.example_of_row[:, None].expand(-1, 2)
        return given.labels.scatter_reduce(0, places, logits, "amax", include_self=False)

    def _words(self, tokens: Tensor) -> Tensor:
        kept = ((torch.rand(len(tokens), 1, WIDTH) > 0.2) / 0.8).bfloat16()
        return ((tokens * kept) @ self.word.weight.T.bfloat16() + self.word.bias).relu()


def trained(batches: list[Batch]) -> Network:
    network = Network(batches[0].rows.shape[1])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 5e-3, total_steps=EPOCHS * len(batches), pct_start=0.1
    )
    for _ in range(EPOCHS):
        for given in random.sample(batches, len(batches)):
            optimizer.zero_grad()
            logits = network(given)
            functional.binary_cross_entropy_with_logits(
                logits, given.labels, given.weights
            ).backward()
            optimizer.step()
            schedule.step()
    return network


def fit(data: list[Example], networks: int) -> dict[str, Any]:
    names = sorted({name for example in data for row in example.rows for name in row})
    sample = torch.cat([side for example in data[::10] for side in (example.said, example.text)])
    mean, spread = sample.mean(0), sample.std(0) + 0.05
    data = sorted(data, key=lambda e: (len(e.said) // 5, len(e.text) + 8 * random.random()))
    starts = range(0, len(data), BATCH)
    batches = [batch(data[at : at + BATCH], names, mean, spread) for at in starts]
    fitted = [trained(batches) for _ in range(networks)]
    weights = {"mean": mean, "spread": spread}
    for name, _ in fitted[0].named_children():
        layers = [getattr(network, name) for network in fitted]
        weights[name] = torch.stack([layer.weight.T for layer in layers])
        weights[f"{name}_bias"] = torch.stack([layer.bias[None] for layer in layers])
    return {k: v.detach().half().numpy() for k, v in weights.items()} | {
        "features": np.array(names)
    }


def validate(embedder: Embedder, common: list[Example], own: dict[str, list[Example]]) -> None:
    counts: Counter[tuple[str, bool]] = Counter()
    for held_out, other in zip(WRITERS, reversed(WRITERS), strict=True):
        network = Alignment(fit(common + own[other], networks=2))
        model: Any = SimpleNamespace(match=partial(match_all, embedder, network=network))
        for facts in owners(f"{held_out}*"):
            one_each = [fact | {"near": fact["near"][n % 3]} for n, fact in enumerate(facts)]
            counts.update(matching(model, one_each))
    report(counts)


def main(folder: str, *options: str) -> None:
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    embedder = Remembering(Path(folder))
    common = list(examples(embedder, [*pairs(embedder.cosine), *rewordings()]))
    own = {w: list(examples(embedder, chain(*map(owner_pairs, owners(f"{w}*"))))) for w in WRITERS}
    if "--validate" in options:
        validate(embedder, common, own)
    else:
        np.savez_compressed(WEIGHTS, **fit([*common, *chain(*own.values())], NETWORKS))


if __name__ == "__main__":
    main(*sys.argv[1:])
