"""Invented conversations and beliefs. Turns hardly ever repeat, so caches get no free hits."""

import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path

import msgspec

_WORDS = {
    "name": "Anna Ben Chloé Dmitri Esra Farid Grace Hugo Ines Jonas Keiko Lena Malik Nora Omar "
    "Priya Quinn Rosa Sven Tariq Uma Viktor Wen Yara",
    "place": "Lisbon Leeds Osaka Nairobi Denver Porto Tallinn Lyon Austin Pune Bergen Quito Perth "
    "Ghent Turin Halifax Seville Busan Accra Zürich",
    "relative": "sister brother mother father cousin daughter son neighbour manager landlord",
    "thing": "invoice bicycle garden thesis mortgage spreadsheet recipe passport laptop boiler "
    "playlist contract sourdough telescope itinerary budget interview prescription server "
    "migration newsletter wardrobe piano allotment deadline workshop portfolio router kayak essay",
    "quality": "old tricky cheap urgent tiny noisy shared spare broken lovely tedious second "
    "overdue heavy simple odd",
    "do": "check sort replace finish cancel compare repair plan book review move clean test sell",
    "did": "finished cancelled repaired booked sold started moved tested bought lost found ordered",
    "when": "yesterday today tonight recently again already eventually earlier",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "job": "nurse teacher welder translator chemist baker architect paramedic librarian pilot",
    "food": "peanuts shellfish coriander dairy gluten mushrooms olives eggs sesame pork",
}
_OWNER = (
    "I {did} the {quality} {thing} {when}, and it took about {n} minutes.",
    "My {relative} {name} wants to {do} the {thing} before {day}.",
    "Can you help me {do} the {quality} {thing} for {name}?",
    "What would it cost to {do} a {thing} in {place}?",
    "We {did} a {quality} {thing} in {place} for {n} euros.",
    "Not sure whether the {thing} or the {quality} {thing} matters more right now.",
    "{name} said the {thing} was {quality}, which annoyed me a bit.",
    "Write a short note to {name} about the {quality} {thing}.",
    "Thanks, that helps with the {thing}!",
    "Honestly I’m tired of the {quality} {thing} 😅",
    "Here is the error:\nValueError: {thing} {n} is {quality}",
    "How do I {do} the {thing} without touching the {thing}?",
)
_NEWS = (
    "Please remember that my {relative} is called {name}.",
    "I moved to {place} {when} and work as a {job} now.",
    "I don't eat {food} anymore, since {day}.",
)
_REPLY = (
    "It may be easiest to {do} the {thing} first, and leave the {quality} {thing} for {day}.",
    "A {quality} {thing} in {place} usually takes around {n} days, though it varies.",
    "You could ask {name} to {do} the {thing} while you {do} the {thing}.",
    "That sounds {quality} — did the {thing} turn out as you hoped?",
    "If the {thing} is still {quality} after that, {do} it and tell me what you see.",
    'One option is the "{quality} {thing}" approach, which saves roughly {n} minutes.',
    "Steps:\n1. {do} the {thing}\n2. {do} the {quality} {thing}\n",
    "Most people {do} their {thing} once a year, and a {job} would tell you the same.",
    "There is no rush with the {thing}, as long as your {relative} knows by {day}.",
    "I would keep the {quality} {thing} for now and look at it again in {n} days.",
)
_BELIEFS = (
    "Their {relative} {name} lives in {place}.",
    "Prefers to {do} the {thing} on {day}.",
    "Owns a {quality} {thing}, bought in {place}.",
    "{name} is a {job} who dislikes {food}.",
    "Wants to {do} the {quality} {thing} with {name}.",
)
_CHOICES = {slot: words.split() for slot, words in _WORDS.items()}
_CHOICES["n"] = [str(number) for number in range(2, 400)]
_SLOT = re.compile(r"\{(\w+)\}")


@cache
def _sentences(templates: tuple[str, ...]) -> list[str]:
    choose = random.Random(1).choice
    return [
        _SLOT.sub(lambda slot: choose(_CHOICES[slot[1]]), template)
        for template in templates
        for _ in range(2000)
    ]


def beliefs(seed: int, entries: int = 20) -> str:
    chosen = random.Random(seed).sample(_sentences(_BELIEFS), entries)
    return "# About the owner\n\n" + "".join(f"- {entry}\n" for entry in chosen)


class Talk:
    """Lines of an event log, 400 bytes long on average. With owners, they have more fields."""

    def __init__(self, seed: int, owners: int = 0, exchanges: int = 10) -> None:
        self._random = random.Random(seed)
        self._owners = owners
        self._exchanges = exchanges
        self._conversations = 0

    def lines(self, count: int, start: float, end: float) -> Iterator[bytes]:
        for number, event in enumerate(islice(self._events(), count)):
            at = datetime.fromtimestamp(start + (end - start) * number / count, UTC)
            yield msgspec.json.encode({"ts": at, **event}) + b"\n"

    def append(self, log: Path, count: int, start: float, end: float) -> None:
        with log.open("ab") as file:
            file.writelines(self.lines(count, start, end))

    def _events(self) -> Iterator[dict[str, str]]:
        rng = self._random
        said, news, replies = map(_sentences, (_OWNER, _NEWS, _REPLY))
        longest_reply = 9 if self._owners else 11
        while True:
            self._conversations += 1
            whose = {"session": f"chat-{self._conversations}"}
            if self._owners:
                whose["owner"] = f"user-{rng.randrange(self._owners)}"
            for _ in range(self._exchanges):
                turn = rng.choices(said, k=rng.randint(1, 4))
                if rng.random() < 0.05:
                    turn.append(rng.choice(news))
                reply = rng.choices(replies, k=rng.randint(2, longest_reply))
                for role, sentences in (("user", turn), ("assistant", reply)):
                    event = {"role": role, "text": " ".join(sentences), **whose}
                    if self._owners:
                        event["id"] = f"{rng.getrandbits(96):024x}"
                    yield event
