import json
import random
import textwrap

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from adapters.formats.beliefs import prose
from adapters.formats.beliefs.documents import parse_entries
from adapters.protocols import SourceError

PROSE = "Ann moved to Lisbon in May and works for Acme as a nurse. She has a dog called Rex."


def texts(text, name="b.md"):
    return [entry.text for entry in parse_entries(text, name)]


def keys(text, name="b.md"):
    return sorted(entry.key for entry in parse_entries(text, name))


def test_markdown_entries_know_their_place():
    text = (
        "---\nname: Ann\n---\n# Ann\n<!-- keep\nthis short -->\n## Food\n- Likes tea\n  - Green\n\n"
        "Cooks on\nSundays.\n## Pets\n| Name | Kind |\n|--|--|\n| Rex | dog |\n"
    )
    found = [(entry.text, entry.section, entry.line) for entry in parse_entries(text, "b.md")]
    assert found == [
        ("name: Ann", ("name",), 2),
        ("Likes tea", ("Ann", "Food"), 8),
        ("Green", ("Ann", "Food"), 9),
        ("Cooks on Sundays.", ("Ann", "Food"), 11),
        ("Rex | dog", ("Ann", "Pets"), 16),
    ]
    assert {entry.file for entry in parse_entries(text, "m/b.md")} == {"m/b.md"}


@pytest.mark.parametrize(
    "text",
    [
        "* Has a dog\n\n+ Likes  green tea",
        "1. Likes green tea\n7) Has a dog",
        "• Likes green tea\n• Has a dog",
        "- Likes green\n  tea\n    - Has a dog",
        "    - Likes green tea\n    - Has a dog",
        "    1. Likes green tea\n    2. Has a dog",
        "# A\n\nLikes green\ntea\n\n---\n## B\n> Has a dog",
        "Likes green tea\n§\nHas a dog",
        "- Likes green tea <!-- seen 3 times -->\n-\xa0Has a dog\n- \n",
    ],
)
def test_markdown_layout_is_not_content(text):
    assert keys(text) == ["Has a dog", "Likes green tea"]


def test_table_padding_is_not_content():
    assert keys("|a|b|\n|-|-|\n|1|2|") == keys("| a  | b |\n|:---|--:|\n| 1  |   2 |") == ["1 | 2"]


def test_a_checkbox_is_content():
    assert keys("- [x] Call Bo") == keys("* [X] Call Bo") != keys("- [ ] Call Bo")


@pytest.mark.parametrize("name", ["b.md", "b.txt"])
@pytest.mark.parametrize("width", [20, 33, 40, 72])
def test_rewrapping_is_not_content(name, width):
    assert texts(textwrap.fill(PROSE, width), name) == [PROSE]


@pytest.mark.parametrize(
    "lines",
    [
        ["Likes tea", "Lives in Lisbon", "Has a dog"],
        ["likes green tea in the morning", "lives in a flat in old Lisbon"],
        ["Likes green tea in the morning.", "Lives in a flat in old Lisbon."],
    ],
)
def test_a_text_file_may_hold_a_belief_a_line(lines):
    assert texts("\n".join(lines), "b.txt") == lines


@pytest.mark.parametrize("name", ["b.md", "b.txt"])
@pytest.mark.parametrize("belief", ["Likes tea", "- Likes tea"])
@pytest.mark.parametrize("stamp", ["Last updated: 2026-04-07", "_Updated 7 April 2026_"])
def test_a_stamp_glued_to_a_belief_stands_alone(name, belief, stamp):
    assert texts(f"{belief}\n{stamp}\n", name) == ["Likes tea", stamp]
    assert texts(f"{stamp}\n{belief}\n", name) == [stamp, "Likes tea"]


def test_nothing_hides_a_belief():
    assert texts("Ann likes green tea.\n---\nHas a dog") == ["Ann likes green tea.", "Has a dog"]
    assert texts("---\nLikes tea\n---\nHas a dog") == ["Likes tea", "Has a dog"]
    assert texts("---\n# Ann\n- Likes tea\n---\nHas a dog") == ["Likes tea", "Has a dog"]
    assert "Has a dog" in texts("<!-- never closed\n\n- Has a dog")
    assert texts("<user>\n- Has a dog\n\n</user>\n\n```\ntea: yes\n```") == [
        "Has a dog",
        "tea: yes",
    ]


def test_headings_count_only_where_there_is_nothing_else():
    assert texts("# Likes tea\n# Has a dog") == ["Likes tea", "Has a dog"]
    assert texts("<!-- Likes tea -->") == ["Likes tea"]
    assert texts(" \n") == texts("", "b.json") == texts("", "b.yaml") == []


def test_leaves_know_their_keys():
    entries = parse_entries("ann:\n  city: Lisbon\n  likes: [tea, Walks by the sea]\n", "b.yml")
    assert [(entry.text, entry.section, entry.line) for entry in entries] == [
        ("city: Lisbon", ("ann", "city"), 2),
        ("likes: tea", ("ann", "likes"), 3),
        ("Walks by the sea", ("ann", "likes"), 3),
    ]


def test_a_yaml_key_that_is_appended_again_keeps_every_value():
    assert texts("".join(f"met: {n}\n" for n in range(99)), "b.yml") == [
        f"met: {n}" for n in range(99)
    ]


def test_equal_leaves_of_different_records_differ():
    def scored(first, second):
        records = [{"fact": "Likes tea", "sure": first}, {"fact": "Has a dog", "sure": second}]
        return keys(json.dumps(records), "b.json")

    assert scored(0.8, 0.2) != scored(0.2, 0.8)
    assert keys('{"a": {"x": 1}, "b": {"x": 2}}', "b.json") != keys("a: {x: 2}\nb: {x: 1}", "b.yml")


def test_a_records_stamp_alters_no_other_entry():
    def stamped(at):
        return set(keys(json.dumps([{"about": "tea", "sure": 1, "updated_at": at}]), "b.json"))

    changed = stamped("Tuesday 2026-04-07 09:30") ^ stamped("Friday 2026-04-10 09:30")
    assert [("updated_at" in key) for key in changed] == [True, True]


WORDS = st.sampled_from(["tea", "a dog", "São Paulo", "text", "name", "id", "true", "1"])
DATA = st.recursive(
    WORDS | st.integers(0, 9) | st.booleans() | st.none() | st.just(0.5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=15,
)


def reversed_throughout(value):
    if isinstance(value, dict):
        return {key: reversed_throughout(value[key]) for key in reversed(value)}
    return [*map(reversed_throughout, reversed(value))] if isinstance(value, list) else value


@given(DATA)
def test_order_indentation_and_format_are_not_content(data):
    expected, other = keys(json.dumps(data), "b.json"), reversed_throughout(data)
    assert keys(json.dumps(other, indent=4, ensure_ascii=False), "b.json") == expected
    assert keys(yaml.safe_dump(other, sort_keys=False), "b.yaml") == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.json", '// about Ann\n{"url": "http://a/#b", /* why */}'),
        ("b.json", '```json\n{"url": "http://a/#b"}\n```'),
        ("b.jsonl", '\n{"url": "http://a/#b",},\n'),
        ("b.yaml", "```yaml\nurl:\xa0http://a/#b\n```"),
    ],
)
def test_what_people_and_models_type_is_forgiven(name, text):
    assert texts(text, name) == ["url: http://a/#b"]


ALIAS_BOMB = "a0: &a0 [[]]\n" + "".join(
    f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("b.json", '{"a": 1,\n "secret" 2}', "line 2, column 11: not valid JSON"),
        ("b.jsonl", '{"a": 1}\n{"secret', "line 2, .*not valid JSON"),
        ("b.yaml", "a: 1\nsecret: b: c", "line 2, column 10: not valid YAML"),
        ("b.json", "[" * 100_000, "64 levels"),
        ("b.json", "[" * 80 + "]" * 80, "64 levels"),
        ("b.yaml", "[" * 100_000, "nest"),
        ("b.yaml", "[" * 80 + "]" * 80, "64 levels"),
        ("b.md", ">" * 1000 + " secret", "64 levels"),
        ("b.md", "a\n" * 75_001, "75,000 lines"),
        ("b.yaml", ALIAS_BOMB, "500,000 keys and values"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_file_place_and_cause_and_quotes_nothing(name, text, cause):
    with pytest.raises(SourceError, match=f"^{name}: .*{cause}") as raised:
        parse_entries(text, name)
    assert "secret" not in str(raised.value)


PIECES = [*"\n\n -#>|:,[]{}\"'&*!?\t\\", "---\n", "```", "<!--", "-->", "a", "1. ", "\\ud800", "é"]


@pytest.mark.parametrize("name", ["b.md", "b.txt", "b.json", "b.jsonl", "b.yaml"])
@given(text=st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_entries_or_a_refusal(name, text):
    try:
        entries = parse_entries(text, name)
    except SourceError as error:
        sound = str(error).startswith(name)
    else:
        sound = all(entry.text.strip() and entry.key.encode() for entry in entries)
    assert sound


def test_a_flat_list_gives_the_blocks_that_the_parser_gives():
    def stripped(blocks):
        return [(tag, line, content.strip()) for tag, line, content in blocks]

    starts = ["- ", "- ", "- ", "* ", "- **", "# ", "### ", "####### ", "", " - ", "- 1. "]
    pieces = [*"aaaaé我 \t|-*#:=>`\\1\x0b\x85\u2028", "**", "---", "```"]
    chance, flat = random.Random(0), 0
    for _ in range(5000):
        lines = (
            chance.choice(starts) + "".join(chance.choices(pieces, k=chance.randrange(5)))
            for _ in range(chance.randint(1, 3))
        )
        text = chance.choice(["\n", "\n\n"]).join(lines)
        if blocks := prose._flat_list(text):
            flat += len(blocks) > 1
            assert stripped(blocks) == stripped(prose._parsed(text)), text
    assert flat > 20
