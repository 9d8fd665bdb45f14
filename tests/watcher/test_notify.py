import threading

import msgspec
import pytest

from tests.support.meta_watcher import Operator
from tests.support.processes import wait_for
from watcher.notices import Alarm, AlarmState, Notifier, notifier, send
from watcher.notices.alarm_state import NoticeBatch

BLIND = Alarm("blind", "beliefs.md: is missing", agent="mira")
A, B = "json://a/token-a", "json://b/token-b"


class Rig:
    """A notifier with a clock, a store and destinations that the test controls."""

    def __init__(self):
        self.now, self.stored, self.disk_is_full = 0.0, b"{}", False
        self.batches, self.logged, self.failing = [], [], set()
        self.hanging = {}
        self.info = self.warning = self.logged.append
        self.restart()

    def restart(self):
        state = msgspec.json.decode(self.stored, type=AlarmState)
        self.notifier = Notifier(state, self.save, self, self.send, lambda: self.now)

    def save(self, state):
        if self.disk_is_full:
            raise OSError(28, "No space left on device")
        self.stored = msgspec.json.encode(state)

    def send(self, url, batch):
        if url in self.hanging:
            self.hanging[url].wait(60)
        if url in self.failing:
            return "refused"
        self.batches.append((url, batch))
        return ""

    def see(self, *alarms, urls=(A,), **more):
        self.notifier.update(urls, alarms, **more)

    def notified(self, url=A):
        lines = [line for to, each in self.batches if to == url for line in each.body.splitlines()]
        return [line.partition(". ")[0] for line in lines]

    def settle(self):
        wait_for(lambda: not self.notifier.waiting, "the queue to empty", pause=0.002)
        self.notifier.store()


@pytest.fixture
def rig(monkeypatch):
    monkeypatch.setattr(notifier, "_FIRST_RETRY", 0.002)
    monkeypatch.setattr(notifier, "_LONGEST_RETRY", 0.01)
    rig = Rig()
    yield rig
    rig.notifier.close()


def test_once_when_raised_and_once_when_ended_also_across_restarts(rig):
    for found in (
        [BLIND],
        [BLIND],
        [Alarm("blind", "other words", agent="mira", grace=99)],
        [],
        [],
    ):
        rig.see(*found)
        rig.settle()
        rig.restart()
    assert rig.notified() == ["mira: blind", "mira: blind has ended"]
    assert [batch.recovery for _, batch in rig.batches] == [False, True]


def test_a_condition_must_last_for_its_whole_grace(rig):
    slow = Alarm("daemon_down", "no answer", agent="", grace=10)
    for rig.now, found in ((0, [slow]), (9, []), (10, [slow]), (19, [slow])):
        rig.see(*found)
    assert rig.notifier.active == []
    rig.now = 20
    rig.see(slow)
    rig.settle()
    assert rig.notified() == ["daemon_down"]


def test_an_alarm_does_not_end_for_lack_of_evidence(rig):
    rig.see(BLIND)
    rig.see(unknown=lambda alarm: True)
    assert rig.notifier.active == [BLIND]


def test_an_outage_and_a_restart_lose_nothing_and_repeat_nothing_elsewhere(rig):
    rig.failing.add(A)
    rig.see(BLIND, urls=(A, B))
    rig.see(urls=(A, B))
    wait_for(lambda: len(rig.notified(B)) == 2 and "kept" in str(rig.logged), "B", pause=0.002)
    rig.notifier.close()
    rig.failing.clear()
    rig.restart()
    rig.see(urls=(A, B))
    rig.settle()
    assert rig.notified(A) == rig.notified(B) == ["mira: blind", "mira: blind has ended"]
    assert "token" not in str(rig.logged) + rig.stored.decode()


def test_a_destination_that_hangs_delays_nobody(rig):
    rig.hanging[A] = threading.Event()
    rig.see(BLIND, urls=(A, B))
    rig.see(urls=(A, B))
    wait_for(lambda: len(rig.notified(B)) == 2, "B", pause=0.002)
    assert rig.notified(A) == []
    rig.hanging[A].set()
    rig.settle()
    assert rig.notified(A) == rig.notified(B)


def test_a_new_destination_is_told_of_active_alarms(rig):
    rig.see(BLIND, urls=())
    rig.see(BLIND)
    rig.settle()
    assert rig.notified() == ["mira: blind"]


def test_a_corrected_url_inherits_the_waiting_notices(rig):
    rig.failing.add(A)
    rig.see(BLIND, Alarm("damaged", "lost", agent="otto"))
    rig.see(BLIND)
    rig.see(BLIND, urls=(B,))
    rig.settle()
    assert rig.notified(B) == ["mira: blind", "otto: damaged", "otto: damaged has ended"]


def test_notices_go_out_on_a_full_disk_and_are_recorded_later(rig):
    rig.disk_is_full = True
    rig.see(BLIND)
    rig.settle()
    rig.disk_is_full = False
    rig.see(BLIND)
    rig.restart()
    rig.see(BLIND)
    rig.settle()
    assert rig.notified() == ["mira: blind"]


def test_a_quiet_alarm_is_told_only_once_it_falls_to_us(rig):
    rig.see(msgspec.structs.replace(BLIND, quiet=True))
    assert (rig.notifier.waiting, rig.batches) == (0, [])
    rig.see(BLIND)
    rig.settle()
    assert rig.notified() == ["mira: blind"]


def test_a_storm_goes_in_few_short_messages(rig):
    rig.see(
        *(Alarm("blind", "gone\n\x1b[2J" * (1 if n else 900), agent=f"a{n}") for n in range(200))
    )
    rig.settle()
    assert rig.notified() == [f"a{n}: blind" for n in range(200)]
    assert len(rig.batches) < 15
    assert all(len(each.body) < 2000 and "\x1b" not in each.body for _, each in rig.batches)


def test_the_queue_is_bounded(rig, monkeypatch):
    monkeypatch.setattr(notifier, "_MOST_WAITING", 3)
    rig.failing.add(A)
    rig.see(*(Alarm("blind", "gone", agent=f"a{n}") for n in range(5)))
    assert rig.notifier.waiting == 3
    assert "the 2 oldest were dropped" in str(rig.logged)


def test_apprise_delivers_and_says_when_it_cannot():
    batch = NoticeBatch("beliefwatch: zoë: blind", "Its <file> is missing.", False)
    with Operator() as operator:
        assert send.send(operator.notify, batch) == ""
        [notice] = operator.notices
    assert (notice["title"], notice["message"]) == (batch.title, batch.body)
    assert notice["type"] == "failure"
    assert "does not understand" in send.send("nonsense://x", batch)
