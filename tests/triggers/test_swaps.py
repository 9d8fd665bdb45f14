import pytest

from triggers.matching.swaps import swaps_a_detail


@pytest.mark.parametrize(
    ("said", "entry", "is_swapped"),
    [
        ("I take metformin daily for diabetes", "Takes insulin daily for diabetes", True),
        ("My brother Jon lives in Oslo", "Her cousin Jon lives in Oslo", True),
        ("My son Teo studies in Lyon", "Son Teo studies in Lille", True),
        ("I swim every Monday evening", "Swims every Friday evening", True),
        ("We have three goats on the farm", "Has five goats on the farm", True),
        ("We have three goats on the farm", "Has 3 goats on the farm", False),
        ("My mum lives in Oslo", "Mother lives in Oslo", False),
        ("I'm vegan", "Eats no animal products", False),
    ],
)
def test_one_other_detail_is_noticed_and_a_rewording_is_not(said, entry, is_swapped):
    assert swaps_a_detail(said, entry) == is_swapped
