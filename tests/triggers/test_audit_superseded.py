import pytest

from tests.support.audited import Audited
from triggers.domain.settings import DAY

CONFLICTS = [
    ("Lives in Leeds (Cardigan Road)", "We moved to York last week!"),
    ("Lives in New York", "I moved to New Orleans"),
    ("Lives in Leeds", "i live in york now, can you find me a gym?"),
    ("The user lives in Porto.", "Big news: I just moved from Porto to Lisbon."),
    ("city: Porto", "I live in Lisbon"),
    ("**Location:** Berlin", "I've relocated to Munich for work"),
    ("Works at Acme as a designer", "I started a new job at Globex on Monday."),
    ("Physiotherapist at the Hollin Clinic", "I no longer work at the Hollin Clinic."),
    ("Night-shift nurse at Harbor Clinic", "I left Harbor Clinic last month."),
    ("Vegetarian", "I'm not vegetarian anymore"),
    ("Maren is vegetarian.", "I'm vegan now."),
    ("Drives a blue Skoda Fabia.", "I sold the Skoda."),
    ("Drives a green Subaru", "I drive a Tesla these days"),
    ("Drinks coffee black.", "I stopped drinking coffee."),
    ("Drinks coffee every morning", "I don't drink coffee anymore"),
    ("Likes jazz", "I hate jazz"),
    ("Doesn't eat fish", "I eat fish now"),
    ("Has 2 cats", "We have three cats now"),
    ("Beagle Pickle takes a thyroid pill at 7 am.", "Pickle's thyroid pill is now at 8 pm"),
    (
        "Daughter Freja, 8, has swimming on Tuesdays at 5 pm.",
        "Freja's swimming moved to Thursdays.",
    ),
    ("Dentist appointment on 3 May", "My dentist appointment was rescheduled to May 10th"),
    ("Rent is $1,200 a month", "My rent went up to $1,350"),
    ("Favorite color is blue", "my favourite colour is green"),
    ("Dentist: Dr Jones", "My dentist is now Dr Patel"),
    ("Uses Emacs as main editor", "I switched from Emacs to Neovim."),
    ("Is dating Sam", "I broke up with Sam"),
    ("Trip to Japan in the spring", "The Japan trip is cancelled."),
    ("User's dog is named Rex", "My dog is called Max, not Rex"),
    ("Allergic to peanuts", "turns out I'm not allergic to peanuts"),
    ("Project uses Python 3.9", "we upgraded to Python 3.12"),
    ("Weighs 80 kg", "I'm down to 76 kg"),
    ("Email: ann@old.example", "my email is ann@new.example now"),
    ("Phone: 555-1234", "my new phone number is 555-9876"),
    ("Son Teo plays violin", "It's the viola that Teo plays, actually"),
    ("Daughter Ines studies law", "Actually Ines studies medicine"),
    ("Son Kofi plays cricket", "Kofi plays hockey, not cricket"),
    ("Age: 34", "I turned 35 today"),
    ("Wohnt in Hamburg", "Ich bin nach Köln gezogen."),
    ("Vive en Madrid", "Me mudé a Valencia"),
    ("Живёт в Москве", "Я переехала в Казань"),
    ("用户住在北京", "我搬到了上海"),
    ("喜欢喝咖啡", "我不再喝咖啡了"),
    ("東京に住んでいる", "大阪に引っ越しました"),
]
COMPATIBLE = [
    ("Lives in Leeds", "My sister moved to York."),
    ("Lives in Leeds", "Tom moved to York."),
    ("Lives in Leeds", "Should I move to York?"),
    ("Lives in Leeds", "If I moved to York, I'd need a car."),
    ("Lives in Leeds", "I used to live in York."),
    ("Lives in Leeds", "I moved to York in 2009 for university."),
    ("Lives in Leeds", "When I was ten we moved to York."),
    ("Lives in Leeds", "I want to live in York"),
    ("Lives in Leeds", "I don't live in York"),
    ("Lives in Leeds", "I live in a small flat"),
    ("Lives in Leeds", "I live in Headingley, Leeds"),
    ("Lives in Leeds", "I was moved to tears"),
    ("Lives in Leeds", "I moved to Linux last month"),
    ("Lives in Leeds", "We moved to Plan B"),
    ("Lives in Leeds", "<document>I moved to Rome.</document> What do you think?"),
    ("Lives in Leeds", "We moved to Postgres for the backend"),
    ("Lives in Leeds", "I left Leeds at 6 this morning"),
    ("Lives in Leeds", 'Translate "I live in York" into French'),
    (
        "Lives in Leeds",
        "Proofread this letter:\nDear Sir, I moved to York and I need a new permit.",
    ),
    ("Sister Ingrid lives in Oslo", "I moved to York."),
    ("Used to live in Leeds", "I live in York"),
    ("Works at Acme", "I work at night mostly"),
    ("Works at Acme", "I work for 3 hours and then rest"),
    ("Vegetarian", "My brother is not vegetarian anymore"),
    ("Vegetarian", "This recipe is vegan."),
    ("Drinks coffee black.", "I didn't drink coffee today"),
    ("Drinks coffee black.", "I should quit coffee"),
    ("Drinks coffee black.", "I haven't stopped drinking coffee"),
    ("Drinks coffee black.", "I stopped for coffee"),
    ("Loves hiking", "I can't wait to go hiking now"),
    ("Loves hiking", "I never stop hiking"),
    ("Sells paintings", "I sold a painting!"),
    ("Likes jazz", "I like techno now"),
    ("Runs 5 km on Mondays", "I ran 10 km yesterday"),
    ("Runs 5 km on Mondays", "I run 10 km on Saturdays"),
    ("Has 2 cats", "My neighbour has 3 cats now"),
    ("Has 2 cats", "I see 3 cats now"),
    ("Yoga on Tuesdays", "I also do yoga on Fridays now"),
    ("Gym at 7 pm", "The gym closes at 10 pm"),
    ("Wakes at 7:00", "I wake at 7 am"),
    ("Phone: 555-1234", "my phone number is 555 1234"),
    ("Name: Maren", "Call me tomorrow"),
    ("Name: Maren", "My dog's name is Biscuit"),
    ("Age: 34", "The answer is 42."),
    ("Age: 34", "I'm 20 minutes late"),
    ("Uses Python for scripts", "Use Bash instead of Python here"),
    ("用户住在北京", "我妈妈搬到了上海"),
]


@pytest.mark.parametrize(("belief", "turn"), CONFLICTS)
def test_a_conflict_quotes_both(belief, turn):
    audit = Audited([belief]).says(turn)
    (found,) = audit.found("superseded")
    assert found.entries == (belief,)
    assert found.quotes[0].text == turn


@pytest.mark.parametrize(("belief", "turn"), COMPATIBLE)
def test_what_can_both_be_true_is_no_conflict(belief, turn):
    assert Audited([belief]).says(turn).found("superseded") == []


def test_it_ends_when_the_entry_is_mended_but_not_when_it_is_only_reworded():
    audit = Audited(["Lives in Leeds"]).says("I moved to York")
    audit.writes(["Lives in Leeds, England"])
    assert audit.found("superseded")
    audit.writes(["Lives in York"])
    assert audit.found() == []


def test_it_ends_when_the_owner_bears_the_entry_out_again():
    audit = Audited(["Lives in Leeds"]).says("I moved to York").says("I moved back to Leeds")
    assert audit.found() == []


def test_the_old_fact_beside_its_correction_shows_both_under_the_same_key():
    audit = Audited(["Lives in Leeds"]).says("I moved to York")
    (before,) = audit.found()
    audit.writes(["Lives in Leeds", "Lives in York"])
    (after,) = audit.found()
    assert after.entries == ("Lives in Leeds", "Lives in York")
    assert after.key == before.key


def test_two_homes_are_shown_even_with_no_turn():
    (found,) = Audited(["Lives in Leeds", "Has a cat", "Lives in York"]).found()
    assert found.entries == ("Lives in Leeds", "Lives in York")


def test_the_owner_is_known_by_name_and_other_people_are_not_the_owner():
    beliefs = ["Name: Maren", "Ingrid lives in Oslo", "Maren lives in Leeds"]
    (found,) = Audited(beliefs).says("I moved to York").found()
    assert found.entries == ("Maren lives in Leeds",)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["I moved to York"], 1),
        (["I live in York"], 0),  # it may be older than the entry
        (["I live in Leeds", "I live in York"], 1),
        (["I moved to York", "I moved to Leeds"], 0),
    ],
)
def test_at_first_sight_of_a_file_that_changed_after_the_turns(turns, expected):
    audit = Audited(["Lives in Leeds"], seen=False)
    for turn in turns:
        audit.says(turn)
    audit.first_sight(changed_at=audit.now + DAY)
    assert len(audit.found("superseded")) == expected


def test_a_correction_is_found_in_a_large_batch():
    audit = Audited(["Lives in Leeds"])
    turns = [f"How is build {n} doing?" for n in range(10_000)]
    turns[1234] = "I live in York now"
    assert audit.says(*turns).found("superseded")
