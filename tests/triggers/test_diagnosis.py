from msgspec.structs import replace

from tests.support.world import BELIEFS, World
from triggers.domain.settings import DAY, HOUR


def cause(world):
    return world.status().diagnosis["cause"]


def try_to_write(world, **result):
    call = {"id": "c1", "function": {"name": "write_file", "arguments": '{"path": "beliefs.md"}'}}
    world.log("assistant", "", tool_calls=[call])
    world.log("tool", "Permission denied", tool_call_id="c1", name="write_file", **result)


def test_forgot(tmp_path):
    world = World(tmp_path)
    world.freeze()
    assert (cause(world), len(world.sent)) == ("forgot", 1)


def test_failing_writes_go_to_the_operator_and_a_nudge_tries_only_after_a_day(tmp_path):
    world = World(tmp_path)
    world.now += 21 * DAY
    for _ in range(2):
        try_to_write(world, error=True)
    world.chat(12)
    world.wait(HOUR)
    assert (cause(world), world.hold, world.sent) == ("writes_fail", "needs_operator", [])
    assert "last 2 writes" in world.alarms["writes_fail"]
    world.wait(DAY)
    assert "say what the error was" in world.sent[0].text


def test_a_full_memory_is_asked_to_consolidate_and_then_shrinking_is_no_damage(tmp_path):
    world = World(tmp_path)
    world.runtime.dress = lambda file: replace(file, capacity=len(BELIEFS) + 2)
    world.freeze()
    assert cause(world) == "memory_full"
    assert "merge entries" in world.sent[0].text
    world.answer()
    world.edit("- Porto baker; dog Tofu\n")
    assert (world.nudge.outcome, world.alarms) == ("updated", {})


def test_entries_past_what_the_runtime_loads_are_named(tmp_path):
    world = World(tmp_path)
    world.runtime.dress = lambda file: replace(
        file, entries=tuple(replace(entry, loaded=entry.line < 8) for entry in file.entries)
    )
    world.freeze()
    assert cause(world) == "truncated"
    assert "Sister is Inês" in world.warnings["truncated"]
    assert 'Not loaded: "Sister is Inês"' in world.sent[0].text


def test_a_file_that_no_longer_loads_gets_no_nudge(tmp_path):
    world = World(tmp_path)
    world.runtime.dress = lambda file: replace(file, dropped="it is marked untrusted")
    world.freeze()
    assert (cause(world), world.hold, world.sent) == ("not_loaded", "needs_operator", [])
    assert "untrusted" in world.alarms["not_loaded"]


def test_a_write_to_a_file_that_then_stops_loading_is_never_updated(tmp_path):
    world = World(tmp_path)
    world.freeze()
    world.runtime.dress = lambda file: replace(file, dropped="it is marked untrusted")
    world.edit(BELIEFS + "- Plays the cello\n")
    assert (world.state, world.nudge.outcome) == ("stale", "damaged")


def test_never_written_since_the_template(tmp_path):
    world = World(tmp_path)
    world.runtime.dress = lambda file: replace(file, template=True)
    world.freeze()
    assert cause(world) == "never_written"
    assert "still the template" in world.sent[0].text


def test_stopped_when_the_model_changed(tmp_path):
    world = World(tmp_path)
    world.chat(2, model="old-7b")
    world.chat(20, model="new-3b")
    world.freeze(turns=0)
    assert cause(world) == "model_changed"
    assert "from old-7b to new-3b" in world.warnings["model_changed"]


def test_a_model_change_long_after_the_freeze_began_is_not_blamed(tmp_path):
    world = World(tmp_path)
    world.chat(40, model="old-7b")
    world.chat(5, model="new-3b")
    world.freeze(turns=0)
    assert cause(world) == "forgot"
