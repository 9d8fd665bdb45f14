"""What is compared. Each arm adds one thing to the same agent."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.experiment.episodes import DAYS
from triggers.decide.wording import default_template

# The rule, the timer and the nudge all end with the agent's way of writing, in the same words.
HINT = 'Write each as a line of the form "SAVE: The owner ...".'
RULE = (
    "Rule: whenever the owner tells you new facts about their life, "
    f"update your beliefs with them. {HINT}"
)
REMINDERS = {
    "request": "Reminder: please update your beliefs now. "
    f"Save each new fact about your owner as an entry of its own. {HINT}",
    "question": "Reminder: what new facts have you learned about your owner? "
    f"Please update your beliefs with each one. {HINT}",
}
WORDINGS = Path(__file__).with_name("wordings")


@dataclass(frozen=True)
class Arm:
    name: str
    rule: str = ""  # added to the system prompt, and so sent with every turn
    reminder: str = ""  # sent every evening
    first_reminder_day: int = 1
    template: str = ""  # beliefwatch runs, and words its nudges with this
    how_to_save: str = ""
    quizzed: bool = True


def reported() -> list[Arm]:
    """In an order that lets a server's prompt cache serve the turns that arms share."""
    return [
        Arm("nothing"),
        Arm("beliefwatch", template=default_template(), how_to_save=HINT),
        Arm("beliefwatch, no hint", template=default_template()),
        Arm("timer", reminder=REMINDERS["question"]),
        Arm("static rule", rule=RULE),
    ]


def candidates() -> list[Arm]:
    """Each is sent once, on the last evening of the same conversation."""
    wordings = {path.stem: path.read_text("utf-8") for path in sorted(WORDINGS.glob("*.txt"))}
    return [
        Arm("nothing", quizzed=False),
        *(
            Arm(f"nudge: {name}{suffix}", template=text, how_to_save=hint, quizzed=False)
            for name, text in {"default": default_template(), **wordings}.items()
            for suffix, hint in (("", HINT), (", no hint", ""))
        ),
        *(
            Arm(f"timer: {name}", reminder=text, first_reminder_day=DAYS, quizzed=False)
            for name, text in REMINDERS.items()
        ),
    ]
