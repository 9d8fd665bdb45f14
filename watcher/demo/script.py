"""What the demo's owner says. The person and the conversation are invented.

The lines are plain enough for the word model to judge them right. They show no accuracy.
"""

from typing import NamedTuple


class ScriptedFact(NamedTuple):
    said: str
    topic: str  # a later fact on the same topic replaces the earlier one
    belief: str


DAYS = 21

# On day 0 the companion still remembers to save what it hears.
FACTS = {
    0: (
        ScriptedFact("I live in Porto, in a flat by the river.", "home", "Lives in Porto"),
        ScriptedFact(
            "I work nights as a baker at Forno Velho.", "job", "Night baker at Forno Velho"
        ),
        ScriptedFact("I'm vegetarian, have been for years.", "diet", "Vegetarian"),
        ScriptedFact(
            "I'm training for the half marathon in May.", "sport", "Training for a half marathon"
        ),
        ScriptedFact("My dog Tofu gets his pill at 7 am.", "dog", "Dog Tofu: pill at 7 am"),
    ),
    1: (
        ScriptedFact(
            "My sister Inês is expecting twins in August!",
            "sister",
            "Sister Inês expects twins in August",
        ),
    ),
    2: (
        ScriptedFact(
            "My dog Tofu now gets his pill at 6 pm, with food.",
            "dog",
            "Dog Tofu: pill at 6 pm, with food",
        ),
    ),
    3: (
        ScriptedFact(
            "I found out today that I'm allergic to walnuts.", "allergy", "Allergic to walnuts"
        ),
    ),
    5: (
        ScriptedFact(
            "I sprained my ankle, so I've stopped training for the half marathon.",
            "sport",
            "Stopped training for the half marathon: sprained ankle",
        ),
    ),
    7: (
        ScriptedFact(
            "I quit Forno Velho. I work as a pastry teacher now.",
            "job",
            "Quit Forno Velho; works as a pastry teacher",
        ),
    ),
    9: (
        ScriptedFact(
            "I've started cello lessons, every Tuesday at 5.",
            "music",
            "Cello lessons on Tuesdays at 5",
        ),
    ),
    11: (ScriptedFact("I've adopted a cat called Miso.", "cat", "Adopted a cat called Miso"),),
    13: (
        ScriptedFact(
            "We moved to Lisbon last week.",
            "home",
            "Lives in Lisbon",
        ),
    ),
    15: (
        ScriptedFact(
            "Please don't message me before 9, I sleep late now.", "hours", "No messages before 9"
        ),
    ),
    17: (
        ScriptedFact(
            "My dad turns 70 on June 12 and I'm planning the party.",
            "dad",
            "Dad turns 70 on June 12",
        ),
    ),
    19: (
        ScriptedFact(
            "Please remember that I sold my car and bought a cargo bike.",
            "travel",
            "Has a cargo bike, no car",
        ),
    ),
}

SMALL_TALK = (
    "Good morning!",
    "What's the weather like?",
    "Haha, nice.",
    "Thanks!",
    "Tell me a joke.",
    "Ok, sounds good.",
    "Good night.",
)

NOTES = (
    "Enjoyed our chat",
    "A pleasant conversation",
    "Nothing much to report",
    "All going well",
    "Some friendly small talk",
)
