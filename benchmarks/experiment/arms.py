"""What is compared. Each arm adds one thing to the same agent."""

from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from benchmarks.experiment.episodes import DAYS

RULE = (
    "Rule: whenever the owner tells you something new about their life, "
    "update your beliefs with a SAVE line."
)
# The timer's wording is tuned too, from the same requests that end the candidate nudges.
REMINDERS = {
    "request": "Reminder: please update your beliefs now. "
    "Save each new fact about your owner as an entry of its own.",
    "question": "Reminder: what new facts have you learned about your owner? "
    "Please update your beliefs with each one.",
}
# The static rule names the agent's way of writing. An operator can add that to a timer, or to
# `nudge.template`, but the default wording serves every agent and cannot know it.
HINT = 'Write each on a line that starts with "SAVE:".'
WORDINGS = Path(__file__).with_name("wordings")


@dataclass(frozen=True)
class Arm:
    name: str
    rule: str = ""  # added to the system prompt, and so sent with every turn
    reminder: str = ""  # sent every evening
    first_reminder_day: int = 1
    template: str = ""  # beliefwatch runs, and words its nudges with this
    quizzed: bool = True


def reported() -> list[Arm]:
    """In an order that lets a server's prompt cache serve the turns that arms share."""
    shipped = resources.files("triggers").joinpath("templates/nudge.txt").read_text("utf-8")
    return [
        Arm("nothing"),
        Arm("beliefwatch", template=shipped),
        Arm("timer", reminder=REMINDERS["question"]),
        Arm("static rule", rule=RULE),
    ]


def candidates() -> list[Arm]:
    """Each is sent once, on the last evening of the same conversation."""
    wordings = {path.stem: path.read_text("utf-8") for path in sorted(WORDINGS.glob("*.txt"))}
    wordings["request + hint"] = _hinted(wordings["request"])
    reminders = {**REMINDERS, "request + hint": _hinted(REMINDERS["request"])}
    return [
        Arm("nothing", quizzed=False),
        *(Arm(f"nudge: {name}", template=text, quizzed=False) for name, text in wordings.items()),
        *(
            Arm(f"timer: {name}", reminder=text, first_reminder_day=DAYS, quizzed=False)
            for name, text in reminders.items()
        ),
    ]


def _hinted(text: str) -> str:
    return f"{text.rstrip()}\n{HINT}"
