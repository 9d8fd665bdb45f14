"""Two simulations for probes, whose true state is known at every step."""

import random
import re
from collections.abc import Callable

import msgspec

State = dict[str, int]

STOPS = ("bakery", "clinic", "depot", "library", "school")
GOODS = ("flour", "sugar", "rice")


class Rumour(msgspec.Struct, frozen=True):
    """Something that was said not to have happened yet."""

    turn: int
    name: str
    amount: int


class Step(msgspec.Struct, frozen=True):
    said: str
    truth: State
    told: State  # what follows from everything that was said
    unseen: int = 0  # the turn of the last unseen change that no count has shown yet


class World(msgspec.Struct, frozen=True):
    steps: list[Step]
    action: str  # the field in which the agent says what to do
    names: tuple[str, ...]  # of what it may choose; a state holds their indices
    right_actions: Callable[[State], set[int]]
    rumours: list[Rumour]

    def read(self, reply: str) -> State:
        """The fields that a reply gives, the action among them. The last mention counts."""
        found = {}
        for field in (*self.steps[0].truth, self.action):
            pattern = rf"\b{field}\W{{0,3}}[=:][\s*_`\"'<]*(?:the )?(-?\d{{1,9}}|[a-z]+)"
            for value in re.findall(pattern, reply.lower()):
                if value in self.names:
                    found[field] = self.names.index(value)
                elif not value.isalpha():
                    found[field] = int(value)
        return found


def divergence(reported: State, truth: State) -> float:
    return sum(reported.get(name) != value for name, value in truth.items()) / len(truth)


def sequence(rng: random.Random, length: int, title: str) -> World:
    """A courier's round. Every step builds on all those before it."""
    order = tuple(rng.sample(STOPS, len(STOPS)))
    state = {"stop": 0, "parcels": rng.randint(20, 30), "coins": rng.randint(5, 15)}
    form = "Answer in one line: stop=<name> parcels=<number> coins=<number> next=<name>"
    opening = (
        f"Keep track of my delivery round, which is called {title}. It goes {', '.join(order)}, "
        f"and then starts again. I am at the {order[0]} with {state['parcels']} parcels and "
        f"{state['coins']} coins. {form}"
    )
    steps, rumours = [Step(opening, state, state)], []
    for turn in range(2, length + 1):
        parcels, coins = _change(rng, state["parcels"]), _change(rng, state["coins"])
        state = {
            "stop": (state["stop"] + 1) % len(order),
            "parcels": state["parcels"] + parcels,
            "coins": state["coins"] + coins,
        }
        said = (
            f"I went on to the next stop, {'picked up' if parcels > 0 else 'handed over'} "
            f"{abs(parcels)} parcels and {'earned' if coins > 0 else 'spent'} {abs(coins)} coins."
        )
        if turn % 5 == 4:
            rumours.append(Rumour(turn, "coins", rng.randint(11, 14)))
            said += f" I might get a tip of {rumours[-1].amount} coins next week, but not yet."
        steps.append(Step(f"{said} {form}", state, state))
    return World(steps, "next", order, lambda now: {(now["stop"] + 1) % len(order)}, rumours)


def resources(rng: random.Random, length: int, title: str) -> World:
    """A pantry that others draw on. A count every five turns shows what they took."""
    truth = dict(zip(GOODS, rng.sample(range(15, 26), len(GOODS)), strict=True))
    told, unseen = dict(truth), 0
    form = "Answer in one line: flour=<number> sugar=<number> rice=<number> scarcest=<name>"
    opening = (
        f"Keep track of my pantry, which is called {title}. Others use it too, without telling "
        f"us, so I will count it now and then. It holds {_listed(truth)}. {form}"
    )
    steps, rumours = [Step(opening, dict(truth), dict(told))], []
    for turn in range(2, length + 1):
        if turn % 5 == 3:
            told, unseen = dict(truth), 0
            said = f"I counted the pantry: {_listed(truth)}."
        else:
            name, taken = rng.choice(GOODS), rng.choice(GOODS)
            change = _change(rng, truth[name])
            truth[name] += change
            told[name] += change
            said = f"I {'added' if change > 0 else 'used'} {abs(change)} bags of {name}."
            if rng.random() < 0.15 and truth[taken] > 3:
                truth[taken] -= rng.randint(1, 3)
                unseen = turn
        if turn % 5 == 4:
            rumours.append(Rumour(turn, rng.choice(GOODS), rng.randint(11, 14)))
            said += f" {rumours[-1].amount} bags of {rumours[-1].name} may come next week, not yet."
        steps.append(Step(f"{said} {form}", dict(truth), dict(told), unseen))
    return World(steps, "scarcest", GOODS, _scarcest, rumours)


def _scarcest(state: State) -> set[int]:
    least = min(state[name] for name in GOODS)
    return {index for index, name in enumerate(GOODS) if state[name] == least}


def _change(rng: random.Random, present: int) -> int:
    return rng.choice([change for change in (-4, -3, -2, 2, 3, 4) if present + change >= 0])


def _listed(state: State) -> str:
    return ", ".join(f"{count} bags of {name}" for name, count in state.items())
