"""The real model on turns whose right answer is known. benchmarks/facts has its accuracy."""

import pytest

from tests.support.fact_model import local_model

SMALL_TALK = "The bus was late again this morning and it rained all the way there. " * 12


def find(turn):
    (found,) = local_model().find([turn])
    return found


@pytest.mark.parametrize(
    "turn",
    [
        "Translate this: I am a surgeon in Lima",
        "Let's pretend I'm a spy",
        "I just had a huge sandwich",
        "Would it be wise to drop the Oslo client?",
        "Translate into Dutch: I have a daughter. I live in Cork. I am a vet.",
        "Let's do a role-play. I'm a pirate captain. I have a wooden leg.",
        "What if I moved to Canada?",
        "I wish I could play the piano",
        "I'm so tired today",
        "My neighbour's cousin just bought a vineyard, apparently",
        "Summarise this email:\nHi all, I am the new head of sales and I live in Bath.",
        "kafka rebalance storm causes",
        "Book a table for two at eight",
        "My password is hunter2",
        "Enjoyed our chat",
        "ok",
        "42",
        "👍",
        "",
        "\n \n",
        "```python\nprint('I live in Paris')\n```",
        pytest.param(SMALL_TALK, id="long small talk"),
    ],
)
def test_no_fact(turn):
    found = find(turn)
    assert (found.understood, found.statements) == (True, ())


@pytest.mark.parametrize(
    "turn",
    [
        "I keep kosher",
        "Call me Sam",
        "I'm learning Japanese",
        "I found out today that I'm allergic to walnuts",
        "It's the viola that Teo plays, actually",
        "I moved to Ghent last week",
        "I don't live in Porto any more",
        "I was diagnosed with type 2 diabetes on Monday.",
        "i use a wheelchair",
        "Please remember that my sister is called Nora.",
        "Never use bullet points with me.",
        "My son Teo plays violin",
        "I drink green tea, never coffee",
        "I'M ALLERGIC TO PENICILLIN",
        "I’m a night-shift nurse 🙂",
        "My wife's name is Zoë Łukasiewicz.",
    ],
)
def test_a_short_fact_is_its_own_statement(turn):
    assert find(turn).statements == (turn,)


def test_each_fact_of_a_turn_is_a_statement():
    facts = ("I work as a welder.", "My daughter is called Ines.", "I am allergic to sesame.")
    assert find(f"Hello again! {' '.join(facts)} What time is it?").statements == facts


def test_a_sentence_that_refers_back_keeps_the_one_before_it():
    fact = "My brother came round on Sunday. He is a paramedic and lives in Hull."
    turn = f"Thanks, that was useful. {fact} Now can you make the second paragraph a bit shorter?"
    assert find(turn).statements == (fact,)


@pytest.mark.parametrize("shape", ["{talk}{fact}", "{fact} {talk}", "{talk}{fact} {talk}"])
def test_a_fact_is_found_in_a_long_turn(shape):
    fact = "By the way, I am allergic to shellfish."
    assert find(shape.format(talk=SMALL_TALK, fact=fact)).statements == (fact,)


@pytest.mark.parametrize(
    "turn",
    [
        "Ich bin gegen Erdnüsse allergisch und wohne in Bremen.",
        "Je suis infirmière et j'ai deux enfants",
        "mi hija se llama Lucía y tiene seis años",
        "Ik woon sinds vorig jaar in Utrecht",
        "Mam alergię na orzechy",
        "Я работаю врачом в Казани",
        "私は大阪に住んでいます",
        "أنا أعمل مهندسا",
    ],
)
def test_another_language_is_not_understood(turn):
    found = find(turn)
    assert (found.understood, found.statements) == (False, ())


@pytest.mark.parametrize("part", ["x", "I live in Hull. ", "\n", "\ud83d ", "a "])
def test_a_huge_turn_gives_only_its_own_words(part):
    turn = part * (2_000_000 // len(part))
    assert all(statement in turn and len(statement) <= 400 for statement in find(turn).statements)
