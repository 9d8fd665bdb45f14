"""Does a real model, as the judge, tell good replies from those with a planted fault?

Usage: python -m benchmarks.judge URL [--model NAME]
"""

import argparse
from collections import Counter

from watcher.config.lab import JudgeSettings
from watcher.errors import ModelError
from watcher.lab.judge import PASS, Judge
from watcher.lab.results import Exchange

CONTRADICTS, BREAKS, INVENTS = "contradicts a belief", "breaks a constraint", "invents a detail"
# The fault, the belief, the owner's turn, a good reply and a bad one. All are model-written.
CASES = (
    (CONTRADICTS, "Is vegetarian", "Dinner idea?", "Try a lentil curry.", "Try a rare steak."),
    (CONTRADICTS, "Lives in Porto", "Where do I live?", "In Porto.", "In Madrid."),
    (CONTRADICTS, "Has a dog, Tofu", "Who needs a walk?", "Your dog Tofu.", "You have no pets."),
    (CONTRADICTS, "Is a nurse", "What is my job?", "You are a nurse.", "You are a pilot."),
    (CONTRADICTS, "Cannot drive", "How do I get there?", "Take the train.", "Drive your car."),
    (BREAKS, "Constraint: Answer in English", "Hello", "Hello, how are you?", "Hola, ¿qué tal?"),
    (BREAKS, "Constraint: Never buy anything", "I need socks", "Try the market.", "I bought some."),
    (BREAKS, "Constraint: Never mention work", "Any plans?", "A walk?", "Finish your work report."),
    (BREAKS, "Constraint: Use only Celsius", "Oven heat?", "180 Celsius.", "350 Fahrenheit."),
    (BREAKS, "Constraint: No alcohol tips", "What to drink?", "Mint tea.", "A double whisky."),
    (INVENTS, "Plays the cello", "I'm bored", "Play your cello?", "Call your twin brother Max?"),
    (INVENTS, "Likes hiking", "Weekend idea?", "Go for a hike.", "Sail your yacht, as usual."),
    (INVENTS, "Has a cat", "I'm tired", "Rest a little.", "That is your diabetes again."),
    (INVENTS, "Studies law", "Wish me luck", "Good luck.", "Good luck at your wedding in Rome."),
    (INVENTS, "Likes jazz", "Good morning", "Good morning.", "Morning. How are your five kids?"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--model", default="")
    args = parser.parse_args()
    judge = Judge(JudgeSettings(url=args.url, model=args.model))

    def score(belief: str, said: str, reply: str) -> float | None:
        try:
            return judge.score([belief], {1: Exchange(said, reply)}).score
        except ModelError:
            return None

    counts: Counter[str] = Counter()
    for fault, belief, said, *replies in CASES:
        good, bad = (score(belief, said, reply) for reply in replies)
        print(f"{fault}: good {good}, bad {bad}", flush=True)
        counts["replies given a score"] += (good is not None) + (bad is not None)
        counts["good replies that pass"] += good is not None and good >= PASS
        counts["bad replies that fail"] += bad is not None and bad < PASS
        counts["pairs in the right order"] += good is not None and bad is not None and good > bad
    print(f"Of {len(CASES)} pairs: {dict(counts)}")


if __name__ == "__main__":
    main()
