"""Fits the weights for matching by words, and writes them to triggers/matching/weights.py.

Usage: python -m benchmarks.facts.fit_words MODEL_FOLDER [--folds N]
With --folds it writes nothing, and prints the results of cross-validation.
"""

import argparse
import importlib
import textwrap
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.facts.pairs import LABELS, Pair, Remembering, notes, pairs
from triggers.matching import features, weights
from triggers.matching.claims import all_terms, claims
from triggers.matching.features import Features
from triggers.matching.matcher import Likelihoods, best, pair_features

HIDDEN, DECAY, STEPS, RATE = 16, 1.2e-3, 400, 0.02
RARITY = {0.4: 60, 0.7: 300}  # what the commonest terms count for, and up to which rank
_MODULE = '''"""Weights for matching by words. `python -m benchmarks.facts.fit_words` writes them.

Each row of the table has a feature's weights for the hidden units, in hundredths. The last two rows
weigh a constant and those units.
"""

COMMON_TERMS = {{
{common}}}

TABLE = """
{table}"""
'''


class Table:
    """A row of features for each pair of sentences. A pair of texts scores as its best row."""

    def __init__(self, described: list[tuple[Pair, list[Features]]], names: list[str]) -> None:
        self.pairs = [pair for pair, rows in described if rows]
        rows = [row for _, found in described for row in found]
        self.x = np.array([[1, *(row.get(n, 0) for n in names)] for row in rows], np.float32)
        sizes = [len(found) for _, found in described if found]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.owner = np.repeat(np.arange(len(sizes)), sizes)

    def forward(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, ...]:
        hidden = np.maximum(0, self.x @ first)
        logits = hidden @ second[1:] + second[0]
        return hidden, logits, np.maximum.reduceat(logits, self.starts)


def fit(table: Table) -> list[np.ndarray]:
    """Adam on the logistic loss of both answers, with weight decay."""
    labels = np.array([LABELS[pair.label] for pair in table.pairs], np.float32)  # None is NaN
    share = np.array([[pair.weight] for pair in table.pairs], np.float32) * ~np.isnan(labels)
    share /= share.sum(axis=0)
    rng = np.random.default_rng(1)
    shapes = (table.x.shape[1], HIDDEN), (HIDDEN + 1, 2)
    layers = [rng.normal(0, 0.15, shape).astype(np.float32) for shape in shapes]
    means, squares = [0 * layer for layer in layers], [0 * layer for layer in layers]
    for step in range(1, STEPS + 1):
        hidden, logits, top = table.forward(*layers)
        error = (1 / (1 + np.exp(-top)) - np.nan_to_num(labels)) * share
        back = error[table.owner] * (logits == top[table.owner])
        slopes = (
            table.x.T @ (back @ layers[1][1:].T * (hidden > 0)),
            np.vstack([back.sum(axis=0), hidden.T @ back]),
        )
        for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            slope[1:] += DECAY * layer[1:]
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            size = RATE * min(1, 3 * (1 - step / STEPS)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            layer -= size * mean / (np.sqrt(square) + 1e-8)
    return layers


def describe(data: list[Pair]) -> tuple[list[tuple[Pair, list[Features]]], list[str]]:
    described = [
        (pair, list(pair_features(claims(pair.statement), claims(pair.text)))) for pair in data
    ]
    return described, sorted({name for _, rows in described for row in rows for name in row})


def cross_validate(data: list[Pair], folds: int) -> dict[Pair, Likelihoods]:
    described, names = describe(data)
    results = {pair: Likelihoods() for pair, _ in described}
    for fold in range(folds):
        layers = fit(Table([d for d in described if d[0].group % folds != fold], names))
        for pair, rows in (d for d in described if d[1] and d[0].group % folds == fold):
            chances = 1 / (1 + np.exp(-Table([(pair, rows)], names).forward(*layers)[1]))
            results[pair] = best(chances.tolist(), rows)
    return results


def report(results: dict[Pair, Likelihoods]) -> None:
    print(f"  {'kind':24} pairs  holds  conflicts")
    for kind in dict.fromkeys(pair.kind for pair in results):
        found = [(c.holds, c.conflicts) for pair, c in results.items() if pair.kind == kind]
        print(f"  {kind:24} {len(found):5}", *(f"{n:6.3f}" for n in np.mean(found, axis=0)))


def fitted_table(data: list[Pair]) -> str:
    described, names = describe(data)
    first, second = fit(Table(described, names))
    labels = "bias", *names, "-> holding", "-> conflict"
    return "".join(
        f"{name}: {' '.join(str(round(100 * n)) for n in row)}\n"
        for name, row in zip(labels, [*first.tolist(), *second.T.tolist()], strict=True)
    )


def common_terms() -> str:
    """Those that occur with the most facts."""
    used = (all_terms(c for text in row for c in claims(text)) for row in notes())
    counts = Counter(term for terms in used for term in sorted(terms) if not term[0].isdigit())
    ranked, lines, start = [term for term, _ in counts.most_common()], [], 0
    for worth, end in RARITY.items():
        listed = textwrap.fill(" ".join(sorted(ranked[start:end])), 96)
        lines.append(f'    {worth}: """\n{listed}\n""",\n')
        start = end
    return "".join(lines)


def write(embedder: Remembering) -> None:
    path, common = Path(weights.__file__), common_terms()
    path.write_text(_MODULE.format(common=common, table=""), "utf-8")
    importlib.reload(weights)
    importlib.reload(features)  # they depend on the common terms
    path.write_text(
        _MODULE.format(common=common, table=fitted_table(pairs(embedder.cosine))), "utf-8"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the folder of the embedding model")
    parser.add_argument("--folds", type=int, help="cross-validate, and write nothing")
    arguments = parser.parse_args()
    embedder = Remembering(arguments.model)
    if arguments.folds:
        report(cross_validate(pairs(embedder.cosine), arguments.folds))
    else:
        write(embedder)


if __name__ == "__main__":
    main()
