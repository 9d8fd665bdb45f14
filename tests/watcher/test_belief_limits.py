"""A belief file is read or refused within 100 MiB, whatever it holds."""

import json
import os
import resource
from pathlib import Path

import pytest

from adapters.formats.beliefs.documents import parse_entries
from adapters.formats.beliefs.limits import MAX_ENTRIES, MAX_ENTRY_LENGTH, MAX_LENGTH
from adapters.formats.beliefs.prose import MAX_LINES
from adapters.formats.json_text import MAX_VALUES
from adapters.formats.text import MAX_TEXT_BYTES, MIB
from adapters.protocols import SourceError
from tests.support.processes import Daemon, wait_for, write_config
from tests.watcher.test_push_limits import memory


def filled(unit, start="", end="", size=MAX_TEXT_BYTES):
    return start + unit * ((size - 100) // len(unit.encode())) + end


def items(count, form="- Plant {} is a fern\n"):
    return "".join(form.format(number) for number in range(count))


def aliases(scalar, levels):
    lists = (f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(levels))
    return f"a0: &a0 {scalar}\n{''.join(lists)}"


SMALL = {
    "long-keys.json": lambda: f'{{"{"k" * 1000}":' * 54 + json.dumps([1] * 27_000) + "}" * 54,
    "aliases.yaml": lambda: aliases("x" * 5000, 5),
    "front-matter.md": lambda: f"---\n{aliases('x' * 5000, 5)}---\n- Likes tea\n",
    "long-heading.md": lambda: f"# {'h' * 50_000}\n{items(5000, '- a{}' + chr(10))}",
    "long-name.jsonl": lambda: json.dumps(
        {"type": "entity", "name": "n" * 50_000, "entityType": "x", "observations": ["a"] * 9000}
    ),
}
REFUSED = SMALL | {
    "items.md": lambda: items(MAX_LINES - 1),
    "blank.md": lambda: filled("\n"),
    "words.md": lambda: filled("ab ", "🌿", size=MAX_LENGTH),
    "words.json": lambda: filled("ab ", '["🌿', '"]'),
    "words.yaml": lambda: filled("ab ", "a: 🌿", size=MAX_LENGTH),
    "comments.md": lambda: filled("<!--a-->", size=MAX_LENGTH),
    "headings.md": lambda: items(MAX_LINES - 1, "# Plant {}\n"),
    "code.md": lambda: f"```\n{items(MAX_LINES - 2)}```",
    "lines.txt": lambda: items(MAX_LINES - 1, "🌿 Plant {} is a fern in a pot.\n"),
    "numbers.json": lambda: filled("1,", "[", "1]"),
    "records.json": lambda: json.dumps([{f"k{n}": n} for n in range(MAX_VALUES // 3 - 1)]),
    "values.yaml": lambda: filled("ab,", "[", "]", size=MAX_LENGTH),
    "graph.jsonl": lambda: filled("\n", '{"entityType": 1}\n', "?"),
}
READ = {
    "most-items.md": lambda: items(MAX_ENTRIES),
    "most-keys.json": lambda: json.dumps({f"plant {n}": "fern" for n in range(MAX_ENTRIES)}),
    "most-keys.yaml": lambda: items(MAX_ENTRIES, "plant {}: fern\n"),
    "long-items.md": lambda: items(3000, "- 🌿 Plant {} is" + " a fern in a pot," * 50 + "\n"),
    "paragraphs.md": lambda: (filled("ab ", "🌿", size=MAX_ENTRY_LENGTH) + "\n\n") * 20,
    "empty-objects.json": lambda: json.dumps(["Likes tea", *[{}] * (MAX_VALUES - 9)]),
}


@pytest.mark.parametrize("name", SMALL)
def test_a_small_file_that_expands_too_far_is_refused(name):
    with pytest.raises(SourceError, match=f"^{name}: .*the limit of"):
        parse_entries(SMALL[name](), name)


# Each case starts a daemon, and all take over three minutes. ALL_LIMITS=1 runs them all.
@pytest.mark.slow
@pytest.mark.parametrize("name", list(REFUSED | READ)[:: 1 if os.getenv("ALL_LIMITS") else 3])
def test_no_belief_file_adds_100_mib(tmp_path, name):
    (tmp_path / "events.jsonl").touch()
    agent = {"id": "a", "beliefs": name, "events": "events.jsonl"}
    with Daemon(write_config(tmp_path, [agent])) as daemon:
        cap = memory(daemon, "VmData") + 250 * MIB  # the stacks of new threads count too
        resource.prlimit(daemon.popen.pid, resource.RLIMIT_DATA, (cap, cap))
        Path(f"/proc/{daemon.popen.pid}/clear_refs").write_text("5")  # resets the peak
        before = memory(daemon, "VmRSS")
        (tmp_path / "new").write_text((REFUSED | READ)[name]())
        (tmp_path / "new").rename(tmp_path / name)
        wait_for(lambda: "missing" not in daemon.agent("a")["summary"], "the read", 120)
        status = daemon.agent("a")
        assert memory(daemon, "VmHWM") - before < 100 * MIB
    assert (status["state"] == "blind") is (name in REFUSED), status["summary"]
    assert "MemoryError" not in status["summary"]
