import re
from zoneinfo import ZoneInfo

import pytest

from tests.support.audited import START, Audited
from triggers.audit import next_due
from triggers.audit.findings import MOST_OF_A_KIND
from triggers.domain.beliefs import Entry
from triggers.domain.patterns import UserPattern
from triggers.domain.settings import DAY, HOUR, Duration
from triggers.settings.audit import AuditRule, TimeToLive


@pytest.mark.parametrize(
    ("plan", "day"),
    [
        ("Training for the York half marathon on 18 April.", "2026-04-18"),
        ("Sister Ingrid visits 12-15 March.", "2026-03-15"),
        ("Dentist appointment: March 9th, 10:30", "2026-03-09"),
        ("Thesis due 2026-05-01", "2026-05-01"),
        ("Plans to visit Japan in April", "2026-04-30"),
        ("2026-02-20: flight to Oslo booked for 3 April 2026", "2026-04-03"),
        ("Has a job interview tomorrow", "2026-03-03"),
        ("Zahnarzttermin am 12. März", "2026-03-12"),
        ("计划4月5日去上海", "2026-04-05"),
    ],
)
def test_a_plan_expires_after_its_day(plan, day):
    audit = Audited([plan])
    assert audit.found() == []
    while not audit.found():
        audit.now = next_due(audit.state, audit.rule, audit.now)
        assert audit.now
    (found,) = audit.found("expired")
    assert day in found.summary
    assert audit.now == found.at


@pytest.mark.parametrize(
    "belief",
    [
        "Birthday: 18 April",
        "Ran the York half marathon on 18 April.",
        "Visited Rome on 2026-02-01",
        "Visits her mother every 3 March",
        "Planning a novel since January 2026",
        "Plans to learn Welsh (added 2026-02-01)",
        "2026-02-01: plans to learn Welsh",
        "May take a trip",
        "Will need Python 3.12.1",
        "Due 2026-13-45",
        Entry("Trip to Rome on 3 April", section=("Archive",)),
    ],
)
def test_other_dates_do_not_expire(belief):
    assert Audited([belief]).wait(800 * DAY).found() == []


def test_a_plan_that_passed_before_first_sight_is_found():
    assert Audited(["Sister Ingrid visits 12-15 February."]).found("expired")


def test_a_plan_that_we_saw_written_is_for_the_next_such_date():
    audit = Audited().writes(["Sister Ingrid visits 12-15 February."])
    assert audit.wait(300 * DAY).found() == []
    assert audit.wait(60 * DAY).found("expired")


def test_the_day_ends_in_the_owners_zone():
    audit = Audited(["Exam on 1 March"]).wait(13 * HOUR)
    assert audit.found(zone=ZoneInfo("Europe/London"))
    assert not audit.found(zone=ZoneInfo("America/Los_Angeles"))


def test_a_time_to_live_runs_from_the_last_change_or_confirmation():
    rule = AuditRule(
        ttl=(
            TimeToLive(after=Duration(10 * DAY), section="projects"),
            TimeToLive(after=Duration(30 * DAY), pattern=UserPattern("Leeds")),
        )
    )
    audit = Audited(
        [Entry("Builds a shed", ("Projects",)), "Lives in Leeds", "Likes jazz"], rule=rule
    )
    assert next_due(audit.state, rule, audit.now) == START + 10 * DAY
    assert [f.entries for f in audit.wait(20 * DAY).found()] == [("Builds a shed",)]
    assert len(audit.says("I still live in Leeds").wait(20 * DAY).found()) == 1
    assert len(audit.wait(10 * DAY).found()) == 2


def test_findings_are_few_and_obey_the_exclusions():
    audit = Audited(
        [f"Exam {n} on 2026-02-{n:02}" for n in range(1, 28)], exclude=[re.compile("27")]
    )
    assert len(audit.found()) == MOST_OF_A_KIND
    assert audit.found()[0].entries == ("Exam 26 on 2026-02-26",)
