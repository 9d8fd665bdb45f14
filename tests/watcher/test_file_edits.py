"""`restore` and `purge` change only the bytes that they must, and lose nobody's write."""

import os
import subprocess
import sys

import pytest

from adapters.formats.beliefs import editing
from tests.support.processes import write_config
from tests.support.stale import AgentFiles

LINES = [
    "# Owner",
    "",
    "- Likes the café by the river",
    "- Sees Dr Quillfeather",
    "- Has a dog",
    "",
]


@pytest.fixture
def watch(tmp_path, cli):
    """Writes a beliefs file, and has it stored as version 1."""
    agent = AgentFiles(tmp_path, turns=0)

    def stored(data, name="b.md"):
        path = agent.folder / name
        save(path, data)
        write_config(tmp_path, [agent.block(beliefs=path)])
        assert cli("beliefs", "log", "mira").status == 0
        return path

    return stored


def save(path, data):
    path.write_bytes(data.encode() if isinstance(data, str) else data)


def purge(cli, text="Quillfeather"):
    return cli("beliefs", "purge", "mira", text, "--yes")


def restore(cli, number=1):
    return cli("beliefs", "restore", "mira", "--version", number, "--yes")


@pytest.mark.parametrize(
    ("encoding", "start", "ends"),
    [
        ("cp1252", "", ["\r\n"] * 5),
        ("utf-16-le", "", ["\n"] * 5),
        ("utf-16-be", "\ufeff", ["\r\n"] * 5),
        ("utf-32-le", "\ufeff", ["\n"] * 5),
        ("utf-8", "\ufeff", ["\r"] * 5),
        ("utf-8", "", ["\r\n", "\n", "\n", "\n", "\r"]),
    ],
)
def test_only_that_lines_bytes_go_and_come_back(watch, cli, encoding, start, ends):
    lines = [line + end for line, end in zip(LINES, ends, strict=False)]
    whole, rest = ((start + "".join(x)).encode(encoding) for x in (lines, lines[:3] + lines[4:]))
    path = watch(whole)
    save(path, rest)
    assert (restore(cli).status, path.read_bytes()) == (0, whole)
    assert (purge(cli).status, path.read_bytes()) == (0, rest)


def test_bytes_around_the_text_stay():
    old = b'{"a": "x\xe9y", "b": 2}\r\n\x1a'
    text = editing.text_of(old).replace(', "b": 2', "")
    assert editing.respelled(old, text) == old.replace(b', "b": 2', b"")


def test_a_file_that_is_no_text_is_not_purged_but_can_be_restored(watch, cli):
    path = watch("- 住在北京\n- Alder Street\n")
    damaged = path.read_bytes() + "- 喜欢喝茶".encode()[:-1]
    path.write_bytes(damaged)
    assert (purge(cli, "Alder Street").status, path.read_bytes()) == (2, damaged)
    assert (restore(cli).status, path.read_bytes()) == (0, "- 住在北京\n".encode())


def test_restore_after_a_purge_gives_the_other_beliefs_or_refuses(watch, cli):
    path = watch('{"city": "Porto", "homes": {"Alder Street": {"since": 2019}}}', "b.json")
    save(path, '{"city": "Porto", "pet": "dog"}')
    assert (purge(cli, "Alder Street").status, restore(cli).status) == (0, 0)
    assert path.read_text() == '{"city": "Porto", "homes": {}}'


def test_a_version_whose_text_a_purge_could_not_keep_is_not_written(watch, cli):
    path = watch("{city: Porto, home: Alder Street}\n", "b.yaml")
    save(path, "city: Braga\n")
    assert (purge(cli, "Alder Street").status, restore(cli).status) == (0, 2)
    assert path.read_text() == "city: Braga\n"
    assert "city: Porto" in cli("beliefs", "show", "mira", "--version", "1").out


@pytest.mark.parametrize(
    ("name", "good", "broken"),
    [
        ("b.json", '{"city": "Porto"}\n', b'{"city": "Porto", "pet": "d'),
        ("b.yaml", "city: Porto\n", b"city: [Porto\npet: 'd"),
        ("b.md", "- Lives in Porto\n", bytes(range(256)) + b"\0" * 100),
        ("b.md", "- Lives in Porto\n", b"\0" * 17),
        ("b.md", "- Lives in Porto\n", None),
    ],
)
def test_restore_mends_a_broken_file_and_keeps_what_it_held(watch, cli, name, good, broken):
    path = watch(good, name)
    path.unlink() if broken is None else save(path, broken)
    assert (restore(cli).status, path.read_text()) == (0, good)
    assert cli("beliefs", "show", "mira", "--json").json()["files"][0]["text"] == good
    if name != "b.md":
        assert broken.decode() in cli("beliefs", "show", "mira", "--version", "2").out
        assert (restore(cli, 2).status, path.read_text()) == (2, good)


@pytest.mark.parametrize("has_leases", [True, False])
def test_a_write_through_an_open_file_survives(watch, cli, monkeypatch, has_leases):
    monkeypatch.setattr(editing, "_PATIENCE", 0.05)
    if not has_leases:
        monkeypatch.setattr(editing, "_lease", lambda *_: None)
    path = watch("\n".join(LINES))
    with path.open("a") as agent:
        ran = purge(cli)
        agent.write("- Keeps bees\n")
    assert path.read_text().endswith("- Has a dog\n- Keeps bees\n")
    assert (ran.status == 0) == ("Quillfeather" not in path.read_text())
    assert (purge(cli).status, "bees" in path.read_text()) == (0, True)


@pytest.mark.parametrize("has_leases", [True, False])
def test_a_line_appended_during_the_write_survives(watch, cli, monkeypatch, has_leases):
    path, overwrite, agents = watch("\n".join(LINES)), editing.overwrite, []
    code = "import sys; print(flush=True); open(sys.argv[1], 'a').write('- Keeps bees\\n')"

    def overwrite_beside_the_agent(*arguments):
        agents.append(subprocess.Popen([sys.executable, "-c", code, path], stdout=subprocess.PIPE))
        agents[0].stdout.readline()
        if not has_leases:
            agents[0].wait()
        overwrite(*arguments)

    monkeypatch.setattr(editing, "overwrite", overwrite_beside_the_agent)
    if not has_leases:
        monkeypatch.setattr(editing, "_lease", lambda *_: None)
    assert purge(cli).status == 0
    agents[0].communicate()
    assert path.read_text() == "\n".join(LINES[:3] + LINES[4:]) + "- Keeps bees\n"


def test_a_file_that_is_replaced_during_the_write_is_no_success(watch, cli, monkeypatch):
    path, overwrite = watch("\n".join(LINES)), editing.overwrite

    def overwrite_beside_the_agent(*arguments):
        save(draft := path.with_name("draft"), "\n".join(LINES) + "- Keeps bees\n")
        os.replace(draft, path)
        overwrite(*arguments)

    monkeypatch.setattr(editing, "overwrite", overwrite_beside_the_agent)
    assert (purge(cli).status, "bees" in path.read_text()) == (2, True)
