import os
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.formats.logs.content import text_of
from adapters.formats.logs.times import parse_time
from adapters.formats.text import decode as decode_named
from adapters.formats.text import encoding_of, file_stamp, read_text
from adapters.protocols import SourceError

TEXT = "- Lives in São Paulo\n- It’s “home”\n"
MOMENT = datetime(2026, 4, 17, 9, 30, tzinfo=UTC).timestamp()


decode = partial(decode_named, name="b.md")
WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", *WIDE])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert decode(TEXT.replace("\n", line_end).encode(encoding)) == TEXT


@pytest.mark.parametrize("text", ["- São\n", "- €40\n", "```\n", "- ½ ° ± §\n", "café", "„groß“"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_short_text_is_not_taken_for_another_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


@given(st.lists(st.sampled_from([*"a-\n `?é€住Ж😀\u200d\u200b\xa0\x1b\x07#Ã©"])).map("".join))
def test_utf8_is_always_read_as_utf8(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("text", [TEXT, "- 住在北京\n- 喜欢喝茶\n", "- Живёт в Москве\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", *WIDE])
def test_the_encoding_that_was_read_gives_the_same_bytes_again(text, mark, encoding):
    data = (mark + text).encode(encoding)
    assert (mark + decode(data)).encode(encoding_of(data)) == data


def test_a_file_that_ends_in_mid_character_is_refused_by_name():
    cut = "- 住在北京\n- 喜欢喝茶".encode()[:-1]
    with pytest.raises(SourceError, match=r"^b\.md: is damaged"):
        decode(cut)
    assert encoding_of(cut) is None


@pytest.mark.parametrize(
    ("data", "line"),
    [
        ("- São Paulo\n- Tea\n".encode() + "- Café\n".encode("cp1252"), 3),
        ("- Tea\r- Café, crème\r".encode("cp1252") + "- São Paulo\r".encode(), 2),
        ('["São Paulo", "Inês", "'.encode() + b'\x92"]', 1),
        ("- São Paulo\n- Café".encode()[:-1], 2),
        ("- Caf".encode("utf-8-sig") + b"\xe9", 1),
    ],
)
def test_utf8_with_other_bytes_in_it_is_refused_by_line_and_not_garbled(data, line):
    with pytest.raises(SourceError, match=rf"^b\.md: .*mixed encodings: line {line} is not UTF-8"):
        decode(data)


@pytest.mark.parametrize("text", ["- a\0b\n", "\0" * 500 + TEXT, TEXT * 30 + "a\0b\0c\n"])
def test_stray_nuls_do_not_make_utf8_wide(text):
    assert decode(text.encode()) == text.strip("\0")


@pytest.mark.parametrize("text", ["住在北京\n喜欢喝茶\n", "Живёт в Москве\n", "a: 1\n", "[]\n"])
@pytest.mark.parametrize("encoding", WIDE)
def test_wide_text_needs_no_bom_however_it_starts(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_the_nul_run_that_a_crash_leaves_is_not_utf16():
    assert decode(b"likes tea\n" + bytes(500)) == "likes tea\n"


@given(st.binary(max_size=200))
def test_any_bytes_are_refused_or_give_text_that_can_be_stored(data):
    with suppress(SourceError):
        assert b"\r" not in decode(data).encode()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "is missing"),
        (os.mkfifo, "is a pipe"),
        (os.mkdir, "is a folder"),
        (lambda path: path.symlink_to(path.with_name("gone")), "link to a file that is missing"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (lambda path: path.write_bytes(b"x" * (8 * 2**20 + 1)), "limit of 8 MiB"),
        (lambda path: path.write_bytes(b"SQLite format 3\0" + bytes(900) + b"abc"), "binary"),
    ],
)
def test_what_is_no_text_file_is_refused_by_name_and_cause(tmp_path, make, cause):
    path = tmp_path / "beliefs.md"
    make(path)
    with pytest.raises(SourceError, match=rf"beliefs\.md: .*{cause}"):
        read_text(path)
    assert file_stamp(path) == file_stamp(str(path))


def test_the_stamp_sees_a_change_whose_mtime_was_put_back(tmp_path):
    path = tmp_path / "beliefs.md"
    path.write_text("tea")
    before, status = file_stamp(path), path.stat()
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_text("gin")
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert file_stamp(path) != before


@pytest.mark.parametrize(
    "spelling",
    [
        *(MOMENT, int(MOMENT * 1e3), int(MOMENT * 1e6), int(MOMENT) * 10**9, f"{MOMENT:.0f}"),
        *("2026-04-17T09:30:00Z", "2026-04-17t09:30:00z", "2026-04-17 09:30", " 20260417093000 "),
        *("2026-04-17T11:30:00+02:00", "2026-04-17 11:30:00 +0200", "2026-04-17 09:30:00 UTC"),
        *("2026-04-17T09:30:00.000000000Z", "2026-04-17 09:30:00,000", "2026/04/17 09:30:00"),
        *("2026-04-17T11:30:00+02:00[Europe/Paris]", "2026-04-17 11:30:00 +0200 CEST"),
        *(
            "Fri, 17 Apr 2026 09:30:00 GMT",
            "Fri Apr 17 09:30:00 2026",
            "17/Apr/2026:09:30:00 +0000",
        ),
        *("April 17th, 2026 at 2:30 AM PDT", "9:30 am on 17 April, 2026", "2026年4月17日 09:30"),
        *("17.04.2026 09:30", "17/04/2026 09:30", "4/17/2026 9:30:00 AM"),
        "Fri Apr 17 2026 11:30:00 GMT+0200 (Central European Summer Time)",
    ],
)
def test_spellings_of_one_time(spelling):
    assert parse_time(spelling, UTC) == MOMENT


def test_a_time_with_no_zone_is_in_the_agents():
    assert parse_time("2026-04-17 18:30", ZoneInfo("Asia/Tokyo")) == MOMENT


def test_an_ambiguous_date_is_not_guessed():
    with pytest.raises(ValueError, match="01/02/2024 could be day or month first"):
        parse_time("01/02/2024 10:00", UTC)


@pytest.mark.parametrize(
    "value",
    [None, True, 5, -1, 10**400, float("nan"), "", "soon", "2026-02-30", "2026-04-17 09:30 IST"],
)
def test_what_is_no_time_is_refused(value):
    with pytest.raises(ValueError, match="the time"):
        parse_time(value, UTC)


@given(st.lists(st.sampled_from([*"0129:/-.+ TZ²", "2026", "17", "Apr", "pm", "UTC"])).map("".join))
def test_any_text_is_a_plausible_time_or_a_plain_refusal(text):
    try:
        outcome = 1e8 <= parse_time(text, UTC) < 1e10
    except ValueError as error:
        outcome = "the time" in str(error) or "month first" in str(error)
    assert outcome


def test_only_text_parts_are_text():
    parts = [
        {"type": "text", "text": "one"},
        {"type": "image_url", "image_url": {"url": "data:"}},
        {"type": "thinking", "thinking": "hm", "text": "hm"},
        {"type": "tool_result", "content": "secret"},
        {"type": "input_text", "text": "two"},
    ]
    assert (text_of(parts), text_of("plain"), text_of(None)) == ("one\ntwo", "plain", "")
