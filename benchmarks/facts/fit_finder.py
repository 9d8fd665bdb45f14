"""Fits watcher/models/classifier.npz, which finds lasting facts and tells English from the rest.

    uv run --with torch --with scikit-learn python -m benchmarks.facts.fit_finder MODEL_FOLDER

It reads the training files in data/, all model-written and model-labelled, and never the
development or test owners. It prints a cross-validation, and `owners --dev` scores the result.
"""

import random
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, precision_recall_curve
from torch import nn
from torch.nn import functional

from benchmarks.facts.pairs import Notes, notes, owners
from triggers.facts.model import AS_AN_ENTRY
from triggers.text.lexicon import ENGLISH_FUNCTION_WORDS
from watcher.models.classifier import WEIGHTS, fact_probability, prepared
from watcher.models.embedder import Embedder, Vectors
from watcher.models.model_files import EMBEDDER
from watcher.models.stored_rows import WIDTH

DATA = Path(__file__).with_name("data")
KINDS = (
    *("fact", "chat", "hypothesis", "other_news", "passing", "pasted", "question", "roleplay"),
    *("secret", "task", "translate"),
)
FACT_SHARE = 0.18  # of an owner's turns; the training set has over twice that
PRECISION = 0.9
FOLDS, NETWORKS, EPOCHS, HIDDEN, BATCH = 3, 4, 5, 96, 32
_COMPOSED, _LONGEST = 900, 520  # turns for each fold; characters, about what the model reads
_FILLERS = ("chat", "passing", "question", "task")
_IN_FULL = {"i'm": "I am", "i've": "I have", "we're": "we are", "don't": "do not"}
_CONTRACTED = re.compile("|".join(_IN_FULL), re.IGNORECASE)

Weights = dict[str, Vectors]


class Turn(NamedTuple):
    kind: str
    text: str
    fold: int = 0


def read(path: Path, fold: int = 0) -> list[Turn]:
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [Turn(kind, text.replace("\\n", "\n"), fold) for kind, text in rows]


def written_turns() -> list[Turn]:
    """A file was written in one go, so all of it goes into one fold."""
    files = sorted((DATA / "turns").glob("*.tsv"))
    turns = [turn for number, path in enumerate(files) for turn in read(path, number % FOLDS)]
    told = [Turn("fact", f["text"], n % FOLDS) for n, facts in enumerate(owners()) for f in facts]
    return turns + told + [Turn("fact", row.turn, fold) for row, fold in _notes()]


def entries() -> list[Turn]:
    """The model is also asked whether an entry that went from the beliefs was a lasting one."""
    trivial = read(DATA / "trivial-entries.tsv")
    listed = [
        *(Turn("fact", random.choice((row.close, row.free)), fold) for row, fold in _notes()),
        *(entry._replace(fold=number % FOLDS) for number, entry in enumerate(trivial)),
    ]
    return [entry._replace(text=AS_AN_ENTRY + entry.text) for entry in listed]


def _notes() -> list[tuple[Notes, int]]:
    rows = notes()
    return [(row, FOLDS * number // len(rows)) for number, row in enumerate(rows)]


def composed_turns(turns: Sequence[Turn], chance: random.Random) -> list[Turn]:
    """More turns, made of those of one fold: framed, buried in other talk, or typed carelessly."""
    fold = turns[0].fold
    facts = [turn.text for turn in turns if turn.kind == "fact" and len(turn.text) < 110]
    fillers = [turn for turn in turns if turn.kind in _FILLERS and len(turn.text) < 250]
    chats = [turn.text for turn in turns if turn.kind == "chat"]
    made = []
    for kind, frame, _ in read(DATA / "frames.tsv") * 5:
        text = frame.format(_in_a_row(chance.sample(facts, chance.choice((1, 1, 1, 2, 4)))))
        greeted = _in_a_row([chance.choice(chats), text]) if chance.random() < 0.2 else text
        made.append(Turn(kind, greeted, fold))
    for _ in range(_COMPOSED):
        others = chance.sample(fillers, chance.choice((1, 1, 2, 2, 3, 5, 7)))
        told = chance.sample(facts, chance.choice((0, 0, 0, 0, 0, 1, 1, 1, 2, 3, 6)))
        parts = [turn.text for turn in others]
        at = chance.randint(0, len(parts))
        parts[at:at] = told or [chance.choice(fillers).text]
        while len(text := _in_a_row(parts, chance.choice("       \n"))) > _LONGEST:
            del parts[0 if at > len(parts) // 2 else -1]
        has_fact = any(fact in parts for fact in told)
        made.append(Turn("fact" if has_fact else others[0].kind, text, fold))
    asked = [turn for turn in fillers if turn.kind in ("question", "task")]
    made += [turn._replace(text=_as_keywords(turn.text)) for turn in chance.sample(asked, 250)]
    careless = chance.sample([*turns, *made], 400)
    # Else "I am" is learnt as a sign of a textbook or a letter, where most of it stands.
    short = [turn for turn in turns if _CONTRACTED.search(turn.text)]
    made += [turn._replace(text=_in_full(turn.text)) for turn in short]
    return made + [turn._replace(text=_mistyped(turn.text, chance)) for turn in careless]


def _in_a_row(texts: Sequence[str], between: str = " ") -> str:
    return between.join(text if text[-1] in ".!?" else f"{text}." for text in texts)


def _as_keywords(text: str) -> str:
    """As typed into a search box."""
    spoken = re.findall(r"[\w']+", text.lower())
    return " ".join([word for word in spoken if word not in ENGLISH_FUNCTION_WORDS][-6:]) or text


def _in_full(text: str) -> str:
    return _CONTRACTED.sub(lambda found: _IN_FULL[found[0].lower()], text)


def _mistyped(text: str, chance: random.Random) -> str:
    words = re.sub(r"[.,!?'’]", "", text).split(" ")
    for index, word in enumerate(words):
        if len(word) > 3 and chance.random() < 0.07:
            at = chance.randrange(1, len(word) - 1)
            words[index] = word[:at] + word[at + 1] + chance.choice((word[at], "")) + word[at + 2 :]
    return " ".join(words)


class Network(nn.Module):
    """Learning every kind of turn, and not only "fact or not", makes it find facts better."""

    def __init__(self) -> None:
        super().__init__()
        self.word = nn.Linear(WIDTH, HIDDEN)
        self.phrase = nn.Linear(3 * HIDDEN, HIDDEN)
        self.kind = nn.Linear(2 * HIDDEN, len(KINDS))

    def forward(self, tokens: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        kept = (torch.rand(len(tokens), 1, WIDTH) > 0.2) / 0.8
        words = self.word(tokens * kept).relu() * present
        padded = functional.pad(words, (0, 0, 1, 1))
        triples = torch.cat([padded[:, :-2], words, padded[:, 2:]], 2)
        phrases = (words + self.phrase(triples).relu()) * present
        pooled = torch.cat([phrases.amax(1), phrases.sum(1) / present.sum(1)], 1)
        return self.kind(functional.dropout(pooled, 0.2))


def fit_facts(turns: Sequence[Turn], tokens: Sequence[Vectors], networks: int) -> Weights:
    every = np.concatenate(tokens)
    mean, spread = every.mean(axis=0), every.std(axis=0) + 0.05
    by_length = sorted(range(len(turns)), key=lambda i: len(tokens[i]) + 3 * random.random())
    batches = []
    for start in range(0, len(turns), BATCH):
        chosen = by_length[start : start + BATCH]
        rows = [torch.from_numpy((tokens[i] - mean) / spread) for i in chosen]
        present = nn.utils.rnn.pad_sequence([torch.ones(len(row), 1) for row in rows], True)
        kinds = torch.tensor([KINDS.index(turns[i].kind) for i in chosen])
        batches.append((nn.utils.rnn.pad_sequence(rows, True), present, kinds))
    fitted = [_trained(batches).state_dict() for _ in range(networks)]
    weights = {"mean": mean, "spread": spread}
    for name in ("word", "phrase", "kind"):
        weights[name] = np.stack([state[f"{name}.weight"].T for state in fitted])
        weights[f"{name}_bias"] = np.stack([state[f"{name}.bias"][None] for state in fitted])
    return weights


def _trained(batches: list[tuple[torch.Tensor, torch.Tensor, torch.Tensor]]) -> Network:
    network = Network()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 3e-3, total_steps=EPOCHS * len(batches), pct_start=0.1
    )
    for _ in range(EPOCHS):
        for tokens, present, kinds in random.sample(batches, len(batches)):
            optimizer.zero_grad()
            scores = network(tokens, present)
            functional.cross_entropy(scores, kinds, label_smoothing=0.05).backward()
            optimizer.step()
            schedule.step()
    return network


def report(turns: Sequence[Turn], scores: np.ndarray) -> None:
    """The best recall at that precision, where facts are as rare as they are in use."""
    facts = np.array([turn.kind == "fact" for turn in turns])
    share = np.where(facts, FACT_SHARE / facts.mean(), (1 - FACT_SHARE) / (1 - facts.mean()))
    precision, recall, thresholds = precision_recall_curve(facts, scores, sample_weight=share)
    best = np.argmax(precision >= PRECISION)
    print(
        f"{len(turns)} turns, held out by file: precision {precision[best]:.3f} at recall "
        f"{recall[best]:.3f}, threshold {thresholds[best]:.2f}; average precision "
        f"{average_precision_score(facts, scores, sample_weight=share):.3f}"
    )


def fit_language(texts: Sequence[Turn], means: np.ndarray) -> Weights:
    """Each text's kind is its language."""
    foreign = np.array([text.kind != "en" for text in texts])
    folds = np.array([text.fold for text in texts])

    def fitted(chosen: np.ndarray) -> LogisticRegression:
        regression = LogisticRegression(C=1, class_weight={True: 5, False: 1}, max_iter=500)
        return regression.fit(means[chosen], foreign[chosen])

    said = np.zeros_like(foreign)
    for fold in range(FOLDS):
        said[folds == fold] = fitted(folds != fold).predict(means[folds == fold])
    print(
        f"Called foreign, held out by file and by language: {said[foreign].sum()} of "
        f"{foreign.sum()} foreign texts, {said[~foreign].sum()} of {(~foreign).sum()} English ones"
    )
    regression = fitted(folds >= 0)
    return {"foreign": regression.coef_[0], "foreign_bias": regression.intercept_[0]}


def cross_validated(
    written: Sequence[Turn], turns: Sequence[Turn], vectors: Callable[[str], Vectors]
) -> np.ndarray:
    scores = np.zeros(len(written))
    for fold in range(FOLDS):
        rest = [turn for turn in turns if turn.fold != fold]
        weights = fit_facts(rest, [vectors(turn.text) for turn in rest], networks=2)
        for index, turn in enumerate(written):
            if turn.fold == fold:
                scores[index] = fact_probability(weights, vectors(turn.text))
    return scores


def fit(embedder: Embedder, written: Sequence[Turn], turns: Sequence[Turn]) -> None:
    vectors = cache(lambda text: embedder.middle_vectors([prepared(text)])[0])
    report(written, cross_validated(written, turns, vectors))
    weights = fit_facts(turns, [vectors(turn.text) for turn in turns], NETWORKS)

    samples = read(DATA / "languages.tsv")
    languages = list(dict.fromkeys(sample.kind for sample in samples))
    texts = [
        sample._replace(fold=(n if sample.kind == "en" else languages.index(sample.kind)) % FOLDS)
        for n, sample in enumerate(samples)
    ]
    texts += [turn._replace(kind="en") for turn in turns if turn.kind != "translate"]
    weights |= fit_language(texts, np.array([vectors(text.text).mean(axis=0) for text in texts]))
    np.savez_compressed(WEIGHTS, **{name: np.float16(value) for name, value in weights.items()})


def main(folder: str) -> None:
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    written = written_turns()
    turns = written + entries()
    for fold in range(FOLDS):
        turns += composed_turns([one for one in written if one.fold == fold], random.Random(fold))
    fit(Embedder(Path(folder, EMBEDDER)), written, turns)


if __name__ == "__main__":
    main(*sys.argv[1:])
