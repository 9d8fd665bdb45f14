import threading

import msgspec
import pytest

from tests.support.oversight import Operator
from tests.support.processes import wait_for
from watcher.notices import Alarm, Book, Notifier, notifier, send
from watcher.notices.alarm_state import NoticeBatch

BLIND = Alarm("blind", "mira", "beliefs.md: is missing")
A, B = "json://a/token-a", "json://b/token-b"


class Desk:
    """A notifier with a clock, a store and destinations that the test controls."""

    def __init__(self):
        self.now, self.stored, self.disk_is_full = 0.0, b"{}", False
        self.letters, self.logged, self.failing = [], [], set()
        self.hanging = {}
        self.info = self.warning = self.logged.append
        self.restart()

    def restart(self):
        book = msgspec.json.decode(self.stored, type=Book)
        self.notifier = Notifier(book, self.save, self, self.send, lambda: self.now)

    def save(self, book):
        if self.disk_is_full:
            raise OSError(28, "No space left on device")
        self.stored = msgspec.json.encode(book)

    def send(self, url, letter):
        if url in self.hanging:
            self.hanging[url].wait(60)
        if url in self.failing:
            return "refused"
        self.letters.append((url, letter))
        return ""

    def see(self, *alarms, urls=(A,), **more):
        self.notifier.update(urls, alarms, **more)

    def told(self, url=A):
        lines = [line for to, each in self.letters if to == url for line in each.body.splitlines()]
        return [line.partition(". ")[0] for line in lines]

    def settle(self):
        wait_for(lambda: not self.notifier.waiting, "the queue to empty", pause=0.002)
        self.notifier.store()


@pytest.fixture
def desk(monkeypatch):
    monkeypatch.setattr(notifier, "_FIRST_RETRY", 0.002)
    monkeypatch.setattr(notifier, "_LONGEST_RETRY", 0.01)
    desk = Desk()
    yield desk
    desk.notifier.close()


def test_once_when_raised_and_once_when_ended_also_across_restarts(desk):
    for found in ([BLIND], [BLIND], [Alarm("blind", "mira", "other words", grace=99)], [], []):
        desk.see(*found)
        desk.settle()
        desk.restart()
    assert desk.told() == ["mira: blind", "mira: blind has ended"]
    assert [letter.recovery for _, letter in desk.letters] == [False, True]


def test_a_condition_must_stand_for_its_whole_grace(desk):
    slow = Alarm("daemon_down", "", "no answer", grace=10)
    for desk.now, found in ((0, [slow]), (9, []), (10, [slow]), (19, [slow])):
        desk.see(*found)
    assert desk.notifier.standing == []
    desk.now = 20
    desk.see(slow)
    desk.settle()
    assert desk.told() == ["daemon_down"]


def test_an_alarm_does_not_end_for_lack_of_evidence(desk):
    desk.see(BLIND)
    desk.see(unknown=lambda alarm: True)
    assert desk.notifier.standing == [BLIND]


def test_an_outage_and_a_restart_lose_nothing_and_repeat_nothing_elsewhere(desk):
    desk.failing.add(A)
    desk.see(BLIND, urls=(A, B))
    desk.see(urls=(A, B))
    wait_for(lambda: len(desk.told(B)) == 2 and "kept" in str(desk.logged), "B", pause=0.002)
    desk.notifier.close()
    desk.failing.clear()
    desk.restart()
    desk.see(urls=(A, B))
    desk.settle()
    assert desk.told(A) == desk.told(B) == ["mira: blind", "mira: blind has ended"]
    assert "token" not in str(desk.logged) + desk.stored.decode()


def test_a_destination_that_hangs_delays_nobody(desk):
    desk.hanging[A] = threading.Event()
    desk.see(BLIND, urls=(A, B))
    desk.see(urls=(A, B))
    wait_for(lambda: len(desk.told(B)) == 2, "B", pause=0.002)
    assert desk.told(A) == []
    desk.hanging[A].set()
    desk.settle()
    assert desk.told(A) == desk.told(B)


def test_a_new_destination_hears_what_stands(desk):
    desk.see(BLIND, urls=())
    desk.see(BLIND)
    desk.settle()
    assert desk.told() == ["mira: blind"]


def test_a_corrected_url_inherits_the_waiting_notices(desk):
    desk.failing.add(A)
    desk.see(BLIND, Alarm("damaged", "otto", "lost"))
    desk.see(BLIND)
    desk.see(BLIND, urls=(B,))
    desk.settle()
    assert desk.told(B) == ["mira: blind", "otto: damaged", "otto: damaged has ended"]


def test_notices_go_out_on_a_full_disk_and_are_recorded_later(desk):
    desk.disk_is_full = True
    desk.see(BLIND)
    desk.settle()
    desk.disk_is_full = False
    desk.see(BLIND)
    desk.restart()
    desk.see(BLIND)
    desk.settle()
    assert desk.told() == ["mira: blind"]


def test_a_quiet_alarm_is_told_only_once_it_falls_to_us(desk):
    desk.see(msgspec.structs.replace(BLIND, quiet=True))
    assert (desk.notifier.waiting, desk.letters) == (0, [])
    desk.see(BLIND)
    desk.settle()
    assert desk.told() == ["mira: blind"]


def test_a_storm_goes_in_few_short_messages(desk):
    desk.see(*(Alarm("blind", f"a{n}", "gone\n\x1b[2J" * (1 if n else 900)) for n in range(200)))
    desk.settle()
    assert desk.told() == [f"a{n}: blind" for n in range(200)]
    assert len(desk.letters) < 15
    assert all(len(each.body) < 2000 and "\x1b" not in each.body for _, each in desk.letters)


def test_the_queue_is_bounded(desk, monkeypatch):
    monkeypatch.setattr(notifier, "_MOST_WAITING", 3)
    desk.failing.add(A)
    desk.see(*(Alarm("blind", f"a{n}", "gone") for n in range(5)))
    assert desk.notifier.waiting == 3
    assert "the 2 oldest were dropped" in str(desk.logged)


def test_apprise_delivers_and_says_when_it_cannot():
    letter = NoticeBatch("beliefwatch: zoë: blind", "Its <file> is missing.", False)
    with Operator() as operator:
        assert send.send(operator.notify, letter) == ""
        [notice] = operator.notices
    assert (notice["title"], notice["message"]) == (letter.title, letter.body)
    assert notice["type"] == "failure"
    assert "does not understand" in send.send("nonsense://x", letter)
