"""Logs as message arrays, LangChain dumps, rows of a turn and its reply, and CSV."""

import csv
import io
import json
import os
from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.files import FilesSource
from adapters.formats.logs.fields import FieldMap
from adapters.protocols import Context, Paths
from triggers.domain.events import Kind

AT, NOW = 1_775_000_000, 1_790_000_000.0
SAID = ['I moved to São Paulo, at last.\nIt is "home".', "Thanks.", "Thanks."]


class Log:
    """Each read is by a new reader, as after a restart."""

    def __init__(self, folder, name="chat.json", **fields):
        self.path, self.beliefs, self.cursor = folder / name, folder / "beliefs.md", None
        self.beliefs.write_text("- Likes tea")
        os.utime(self.beliefs, (AT, AT))
        self.source = FilesSource(
            beliefs=Paths([self.beliefs]), events=Paths([self.path]), fields=FieldMap(**fields)
        )

    def read(self, content=None):
        if content is not None:
            self.path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.reading = self.source.open(Context("mira", UTC, clock=lambda: NOW)).read(self.cursor)
        self.cursor = self.reading.cursor
        return [event.text for event in self.reading.events if event.kind is Kind.OWNER]


def messages(said, prompt="Be kind."):
    turns = [(("user", text), ("assistant", "Noted.")) for text in said]
    pairs = [("system", prompt), *(pair for turn in turns for pair in turn)]
    return [{"role": role, "content": text} for role, text in pairs]


def langchain(said, wrap):
    types = {"system": "system", "user": "human", "assistant": "ai"}
    return json.dumps([wrap(types[each["role"]], each["content"]) for each in messages(said)])


def dumpd(type_, text):
    path = ["langchain", "schema", "messages", f"{type_.title()}Message"]
    return {"lc": 1, "type": "constructor", "id": path, "kwargs": {"content": text}}


def table(said, header=("timestamp", "role", "content"), **dialect):
    out = io.StringIO()
    rows = [(AT + n, *each.values()) for n, each in enumerate(messages(said))]
    csv.writer(out, **dialect).writerows([header, *rows])
    return out.getvalue()


def pairs(said, turn, reply):
    rows = ({"ts": AT + n, turn: text, reply: "Noted."} for n, text in enumerate(said))
    return "".join(json.dumps(row) + "\n" for row in rows)


SHAPES = {
    "array.json": lambda said: json.dumps(messages(said), ensure_ascii=False, indent=1),
    "request.json": lambda said: json.dumps(
        {"model": "m", "tools": [{"type": "function"}], "messages": messages(said), "n": 1}
    ),
    "undated.jsonl": lambda said: "".join(json.dumps(each) + "\n" for each in messages(said)),
    "to_dict.json": lambda said: langchain(
        said, lambda type_, text: {"type": type_, "data": {"content": text, "id": None}}
    ),
    "dumpd.json": lambda said: langchain(said, dumpd),
    "model_dump.json": lambda said: langchain(said, lambda type_, t: {"content": t, "type": type_}),
    "pairs.jsonl": lambda said: pairs(said, "user", "assistant"),
    "prompts.jsonl": lambda said: pairs(said, "Prompt", "Response"),
    "message.jsonl": lambda said: pairs(said, "message", "bot_reply"),
    "plain.csv": table,
    "named.log": lambda said: table(said, ("Created At", "Sender", "Body"), delimiter="\t"),
    "excel.csv": lambda said: ("Chat export\r\n\r\n" + table(said, delimiter=";")).encode("cp1252"),
    "wide.csv": lambda said: table(said, quoting=csv.QUOTE_ALL).encode("utf-16"),
    "undated.csv": lambda said: table(said, ("n", "role", "text")).replace(str(AT)[:-3], ""),
}


@pytest.mark.parametrize("name", SHAPES)
def test_each_turn_counts_once_as_the_file_is_rewritten_and_seen_half_written(tmp_path, name):
    log = Log(tmp_path, name)
    read = log.read(SHAPES[name](SAID[:1]))
    for count in (2, 3):
        content = SHAPES[name](SAID[:count])
        data = content if isinstance(content, bytes) else content.encode()
        for size in [*range(0, len(data), 29), len(data) - 5, len(data)]:
            read += log.read(data[:size])
    assert (read, log.reading.blind, log.reading.skipped) == (SAID, (), 0)


def test_a_turn_with_no_time_is_dated_when_it_is_seen_and_a_warning_says_so(tmp_path):
    log = Log(tmp_path)
    log.read(json.dumps(messages(["Hi"])))
    assert {event.at for event in log.reading.events} == {NOW}
    assert (log.read(), [each.kind for each in log.reading.cautions]) == ([], ["undated_turns"])


def test_a_turn_with_no_time_is_not_dated_after_what_surely_followed_it(tmp_path):
    log = Log(tmp_path)
    log.path.write_text(
        json.dumps([{"role": "user", "text": "", "ts": at} for at in (None, 1e9, "")])
    )
    os.utime(log.path, (AT - 5, AT - 5))  # before the beliefs were written
    log.read()
    assert [event.at for event in log.reading.events] == [1e9, 1e9, AT - 5]


@given(
    st.lists(st.tuples(st.integers(1, 3), st.booleans()), min_size=1, max_size=6),
    st.sampled_from([2, 5, 200, 1000]),
    st.sampled_from([1, 150]),
)
def test_a_window_of_undated_turns_under_a_changing_prompt(tmp_path_factory, steps, kept, first):
    log = Log(tmp_path_factory.mktemp("window"))
    said = ["Thanks." if n % 2 else f"Fact {n}" for n in range(first + 20)]
    count, read = first, log.read(json.dumps(messages(said[:first])))
    for new, other_prompt in steps:
        window = said[max(0, count - kept) : count + new]
        count += new
        read += log.read(json.dumps(messages(window, f"Day {count}" if other_prompt else "")))
    assert read == said[:count]


@pytest.mark.parametrize("count", [1, 10, 300])
def test_edits_to_an_undated_log_are_no_new_turns(tmp_path, count):
    log, said = Log(tmp_path), [f"Fact {n}" for n in range(count)]
    log.read(json.dumps(records := messages(said)))
    records[-1]["content"] = "A better reply."
    assert log.read(json.dumps(records)) == []
    for cut in (len(records) // 4, len(records) - 1, len(records)):
        assert log.read(json.dumps(records[:cut], indent=cut % 7)) == []
    summary = {"role": "system", "content": "So far: facts."}
    assert log.read(json.dumps([summary, *records[-2:], *messages(["More"])[1:]])) == ["More"]
    assert log.read(json.dumps(messages(["Hello again", "More"]))) == ["Hello again", "More"]


def test_a_csv_row_with_no_line_end_counts_once_however_it_grows(tmp_path):
    log, start = Log(tmp_path, "chat.csv"), f"ts,role,text\n{AT},user,Hi\n{AT},user,I mov"
    assert log.read(start) == ["Hi", "I mov"]
    assert log.read(f"{start}ed") == []
    assert log.read(f"{start}ed\n{AT},user,Bye") == ["Bye"]


def test_a_csv_log_takes_a_field_map_and_names_its_bad_rows(tmp_path):
    log = Log(tmp_path, "chat.csv", ts="when", text="said", reply="answered")
    rows = f'when,said,answered,error\n{AT},"Two\nlines",Ok,false\n{AT},Hi, you,Ok,false\n'
    assert log.read(rows) == ["Two\nlines"]
    assert [event.failed for event in log.reading.events] == [False, False]
    assert "chat.csv, line 4: more cells than the header" in log.reading.skipped_example
    log.read(rows + f'{AT},"Open\n' + "more\n" * 60)
    assert log.reading.blind == (f"{log.path}: line 5: a quote is never closed",)


def test_a_line_in_another_encoding_garbles_no_other(tmp_path):
    line = f'{{"ts": {AT}, "role": "user", "text": "São café"}}\n'
    assert Log(tmp_path).read(line.encode() + line.encode("cp1252")) == ["São café"] * 2
