"""Fits watcher/models/cross_encoder.npz, which matches facts with entries.

    uv run --with torch python -m benchmarks.facts.fit_matcher MODEL_FOLDER

It adapts nli-deberta-v3-xsmall by low-rank changes to its layers (LoRA; Hu et al., 2021),
a new last map, and one that tells early whether a pair is worth reading on. It reads data/pairs,
all model-written and model-labelled, and never the development or test owners. `owners --dev`
scores the result.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.facts.pairs import (
    LABELS,
    Pair,
    Remembering,
    owner_pairs,
    owners,
    pairs,
    rewordings,
    updates,
)
from watcher.models.cross_encoder import EARLY, WEIGHTS
from watcher.models.deberta import EPSILON, HEADS, LAYERS, SCALE, Deberta, distances
from watcher.models.layers import MAPS
from watcher.models.model_files import CROSS_ENCODER
from watcher.models.stored_rows import WIDTH

EPOCHS, BATCH, RANK, FIRST_ADAPTED, RATE = 2, 32, 8, 1, 1.7e-3
_NOTES_SHARE = 0.4  # of their weight, since those pairs are many and easy
_CONTRADICTION, _ENTAILMENT = 0, 1


class Layer(nn.Module):
    """The layer of watcher/models/cross_encoder.py, for a batch."""

    def __init__(self, given: dict[str, np.ndarray], is_adapted: bool) -> None:
        super().__init__()
        self.given = {name: torch.from_numpy(value.copy()) for name, value in given.items()}
        self.maps = {name: self.given[name].bfloat16() for name in MAPS}
        self.changes = nn.ParameterDict()
        for name in MAPS if is_adapted else ():
            rows, columns = given[name].shape
            self.changes[f"{name}_in"] = torch.randn(rows, RANK) / rows**0.5
            self.changes[f"{name}_out"] = torch.zeros(RANK, columns)

    def forward(self, x: Tensor, apart: Tensor, absent: Tensor) -> Tensor:
        query, key, value = (
            self._map(name, x).unflatten(2, (HEADS, -1)).transpose(1, 2)
            for name in ("query", "key", "value")
        )
        scores = query @ key.mT + (query @ self.given["distance_key"]).gather(3, apart)
        scores = scores + (key @ self.given["distance_query"]).gather(3, apart.mT).mT
        mixed = ((scores * SCALE + absent).softmax(3) @ value).transpose(1, 2).flatten(2)
        x = self._norm("first", x + self._map("mix", mixed))
        return self._norm("second", x + self._map("down", functional.gelu(self._map("up", x))))

    def _map(self, name: str, x: Tensor) -> Tensor:
        rows = x.flatten(0, 1).bfloat16()
        mapped = torch.addmm(self.given[f"{name}_bias"], rows, self.maps[name])
        if self.changes:
            narrow = rows @ self.changes[f"{name}_in"]
            mapped = torch.addmm(mapped, narrow, self.changes[f"{name}_out"])
        return mapped.unflatten(0, x.shape[:2])

    def _norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self.given[name], self.given[f"{name}_bias"]
        return functional.layer_norm(x, (WIDTH,), weight, bias, EPSILON)


class Network(nn.Module):
    def __init__(self, model: Deberta) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            Layer(dict(model.layer(n)), n >= FIRST_ADAPTED) for n in range(LAYERS)
        )
        self.pooler = [torch.from_numpy(part) for part in model.pair("pooler.dense")]
        weight = torch.from_numpy(model.pair("classifier")[0])
        self.answer = nn.Parameter(
            (weight - weight.mean(0))[[_ENTAILMENT, _CONTRADICTION]].T.clone()
        )
        self.answer_bias = nn.Parameter(torch.tensor([0.0, -1.0]))
        self.early = nn.Parameter(torch.zeros(2 * WIDTH, 1))
        self.early_bias = nn.Parameter(torch.zeros(1))

    def forward(self, x: Tensor) -> Tensor:
        """The logits of holding, of conflict, and of either as the early layers see it."""
        present = (x[..., :1] != 0).float()
        absent = 1e4 * (present.mT[:, None] - 1)
        apart = torch.from_numpy(distances(x.shape[1])).long().expand(len(x), HEADS, -1, -1)
        for number, layer in enumerate(self.layers, 1):
            with torch.autocast("cpu"):
                x = layer(x, apart, absent)
            if number == EARLY:
                seen = torch.cat([x[:, 0], (x * present).sum(1) / present.sum(1)], 1)
        pooled = functional.gelu(functional.linear(x[:, 0].float(), *self.pooler))
        either = seen @ self.early + self.early_bias
        return torch.cat([pooled @ self.answer + self.answer_bias, either], 1)

    def fitted(self) -> dict[str, np.ndarray]:
        named = self.named_parameters()
        return {
            name.removeprefix("layers.").replace("changes.", ""): value.detach().half().numpy()
            for name, value in named
        }


def batches(model: Deberta, data: Sequence[Pair]) -> Iterator[list[tuple[Pair, list[int]]]]:
    """One epoch. A pair's weight is how often it is drawn."""
    drawn = [pair for pair in data for _ in range(int(min(pair.weight, 2) + random.random()))]
    read = [(pair, model.tokens(pair.statement, pair.text)) for pair in drawn]
    read.sort(key=lambda one: len(one[1]) + 3 * random.random())
    starts = range(0, len(read), BATCH)
    return (read[at : at + BATCH] for at in random.sample(starts, len(starts)))


def train(model: Deberta, data: Sequence[Pair]) -> Network:
    network = Network(model)
    steps = [batch for _ in range(EPOCHS) for batch in batches(model, data)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, RATE, len(steps), pct_start=0.06, anneal_strategy="linear", cycle_momentum=False
    )
    losses = []
    for number, batch in enumerate(steps, 1):
        rows = [torch.from_numpy(model.embed(tokens)) for _, tokens in batch]
        labels = torch.from_numpy(np.array([LABELS[pair.label] for pair, _ in batch], np.float32))
        either = labels.sum(1, True).where(labels.nansum(1, True) == 0, 1.0)
        labels = torch.cat([labels, either], 1)
        logits = network(nn.utils.rnn.pad_sequence(rows, True))
        smoothed = 0.01 + 0.98 * labels.nan_to_num()
        loss = functional.binary_cross_entropy_with_logits(logits, smoothed, ~labels.isnan())
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if number % 50 == 0:
            print(f"Step {number} of {len(steps)}: loss {np.mean(losses[-50:]):.3f}", flush=True)
    return network


def main(folder: str) -> None:
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    cosine = Remembering(Path(folder)).cosine
    data = [
        *(pair._replace(weight=_NOTES_SHARE * pair.weight) for pair in pairs(cosine)),
        *(pair._replace(weight=pair.weight / 4) for pair in rewordings()),
        *(pair for facts in owners() for pair in owner_pairs(facts, cosine)),
        *updates(),
    ]
    network = train(Deberta(Path(folder, CROSS_ENCODER)), data)
    np.savez_compressed(WEIGHTS, **network.fitted())


if __name__ == "__main__":
    main(*sys.argv[1:])
