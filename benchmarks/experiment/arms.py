"""What is compared. Every arm has the static rule, and the others each add one thing to it."""

from dataclasses import dataclass

from benchmarks.experiment.companion import HOW_TO_SAVE

REMINDER = (
    "Reminder: look back over what your owner said today. If they mentioned a new lasting fact "
    f'about themselves, save it now. If not, say "nothing to change". {HOW_TO_SAVE}'
)


@dataclass(frozen=True)
class Arm:
    name: str
    reminder: str = ""  # sent every evening
    watched: bool = False
    facts: bool = False


RULE = Arm("rule")
TIMER = Arm("timer", reminder=REMINDER)
IDLE = Arm("idle", watched=True)
DEFAULTS = Arm("defaults", watched=True, facts=True)
ARMS = {arm.name: arm for arm in (RULE, TIMER, IDLE, DEFAULTS)}
