"""In real Chromium, with the real fact model: the pages show and do only what is true."""

import json
import os
import re
import time
from itertools import pairwise

import pytest
import yaml
from playwright.sync_api import expect

from tests.live.browser import LOWEST_CONTRAST, PHONE, chromium, press, tab_to, visiting
from tests.support.fact_model import model_folder
from tests.support.processes import Daemon, free_port, wait_for, write_config
from triggers.clock import iso
from triggers.domain.settings import DAY, HOUR

pytestmark = pytest.mark.live

TOLD = (
    "I live in Porto.",
    "I am allergic to walnuts.",
    "I play the cello every Tuesday.",
    "I work as a nurse.",
    "I have a dog called Tofu.",
)
BY_HAND_ONLY = {"nudge": {"max_per_day": 0}}
NO_FACTS = {"facts": {"enabled": False}}


def write(path, text, age=0):
    path.write_text(text)
    os.utime(path, (time.time() - age,) * 2)


def talk(folder, name, texts, age=0, reply="I see.", **fields):
    with (folder / f"{name}.jsonl").open("a") as log:
        for text in texts:
            for role, words in (("user", text), ("assistant", reply)):
                line = {"ts": iso(time.time() - age), "role": role, "text": words, "session": "s"}
                print(json.dumps(line | fields), file=log)


def agent(folder, name, beliefs="- Likes jazz\n", told=("Hello",) * 12, **settings):
    write(folder / f"{name}.md", beliefs, 21 * DAY)
    talk(folder, name, told, 3 * DAY)
    files = {"id": name, "beliefs": f"{name}.md", "events": f"{name}.jsonl"}
    return files | {"channel": {"type": "file", "path": f"{name}.inbox"}} | settings


def delivered(daemon, name):
    inbox = daemon.folder / f"{name}.inbox"
    return json.loads(wait_for(lambda: inbox.exists() and inbox.read_text(), "the nudge"))


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder, hour = tmp_path_factory.mktemp("truth"), time.gmtime().tm_hour
    for owner, turns in (("ann", 14), ("bob", 12)):
        write(folder / f"of-{owner}.md", "- Likes jazz\n", 21 * DAY)
        talk(folder, "pair", ["Hello"] * turns, DAY, owner=owner, session=owner)
    saved = "- Allergic to walnuts\n- Has a walnut allergy\n- Plays the cello on Tuesdays\n"
    closed = {"type": "webhook", "url": f"http://127.0.0.1:{free_port()}/"}
    quiet = {"timezone": "UTC", "quiet_hours": f"{(hour - 1) % 24}:00-{(hour + 3) % 24}:00"}
    agents = [
        agent(folder, "knows", "- Lives in Leeds\n" + saved, TOLD, **BY_HAND_ONLY),
        agent(folder, "forgets", told=TOLD, **BY_HAND_ONLY),
        agent(folder, "pair", told=(), **BY_HAND_ONLY, **NO_FACTS) | {"beliefs": "of-{owner}.md"},
        agent(folder, "talks", **BY_HAND_ONLY, **NO_FACTS),
        agent(folder, "sleeps", **quiet, **NO_FACTS),
        agent(folder, "cut-off", channel=closed, **NO_FACTS),
        agent(folder, "unread", **NO_FACTS) | {"events": "nowhere.jsonl"},
        agent(folder, "scored", told=(), **BY_HAND_ONLY, **NO_FACTS),
        agent(folder, "leaves", channel=None, **NO_FACTS),
    ]
    config = write_config(folder, agents)
    with Daemon(config, BELIEFWATCH_FACT_MODEL=str(model_folder())) as running:
        running.folder, running.config = folder, config
        for name in ("knows", "forgets"):
            wait_for(lambda n=name: running.agent(n).get("coverage") is not None, "the facts")
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, daemon):
    with visiting(browser, daemon) as page:
        page.clock.install()
        yield page


def refresh(page):
    page.evaluate("document.querySelector('main h1').classList.add('old')")
    page.clock.fast_forward(16_000)
    expect(page.locator("h1.old")).to_have_count(0)


def test_the_fleet_shows_coverage_and_sorts_by_it(page):
    page.goto("/")
    press(page, page.locator("#sort"))
    expect(page.locator("#agents")).to_contain_text("lowest coverage first")
    cells = page.locator("[data-label=Coverage]")
    expect(cells).to_contain_text(["0%", "40%", "not measured"], use_inner_text=True)
    assert page.locator("tbody th > a").all_inner_texts()[:2] == ["forgets", "knows"]


def test_facts_are_listed_searched_and_dismissed_by_keyboard(page, daemon):
    write(
        daemon.folder / "knows.md",
        "- Lives in Leeds\n- Allergic to walnuts\n- Has a walnut allergy\n",
    )
    wait_for(lambda: daemon.agent("knows")["coverage"] == 0.2, "the loss")
    page.goto("/agent?id=knows")
    rows = page.locator(".told tbody tr")
    expect(rows.locator(".badge")).to_have_text(["lost", "outdated", "missing", "missing", "held"])
    expect(rows.nth(0)).to_contain_text("Removed Plays the cello on Tuesdays")
    expect(rows.nth(1)).to_contain_text("Still says Lives in Leeds")
    expect(rows.nth(4)).to_contain_text(time.strftime("%F", time.localtime(time.time() - 3 * DAY)))
    expect(page.get_by_role("region", name="Duplicates")).to_contain_text("Has a walnut allergy")
    expect(page.locator("#coverage .latest")).to_have_text("20%")

    tab_to(page, page.get_by_role("searchbox"))
    page.keyboard.type("TOFU\n")
    expect(rows).to_have_count(1)
    press(page, page.get_by_role("button", name="Dismiss: I have a dog"))
    expect(page.locator("#facts")).to_contain_text("holds 1 of 4 facts")
    assert daemon.agent("knows")["coverage"] == 0.25
    expect(page.locator("#show-dismissed")).to_be_focused()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    press(page, page.get_by_role("button", name="Count again"))
    expect(page.locator("#facts")).to_contain_text("holds 1 of 5 facts")


def test_a_nudge_shows_which_of_its_facts_were_saved(page, daemon):
    daemon.http.post("/api/v1/agents/forgets/nudge").raise_for_status()
    talk(daemon.folder, "forgets", [delivered(daemon, "forgets")["text"]], reply="One.\nTwo.")
    write(daemon.folder / "forgets.md", "- Likes jazz\n- Works as a nurse\n")
    wait_for(lambda: any(nudge["saved"] for nudge in daemon.nudges()), "the outcome")
    page.goto("/agent?id=forgets")
    page.locator(".told tr", has_text="nurse").get_by_role("link").click()
    expect(page.locator(".nudge[open] summary")).to_contain_text("1 of 5 facts saved")
    expect(page.locator(".asked li", has=page.locator(".held"))).to_contain_text("nurse")
    expect(page.locator(".asked .missing")).to_have_count(4)
    assert page.locator(".nudge pre").nth(1).inner_text() == "One.\nTwo."

    page.locator(".ledger tr", has_text="nurse").get_by_role("link").first.click()
    expect(page.locator("main")).to_contain_text("Version 2, the newest")
    expect(page.locator("pre")).to_contain_text("Works as a nurse")

    moved = "- Works as a nurse\n\n## No longer true\n\n- Likes jazz\n"
    write(daemon.folder / "forgets.md", moved)
    wait_for(lambda: "No longer" in daemon.http.get("/beliefs?id=forgets").text, "the move")
    page.goto("/beliefs?id=forgets")
    expect(page.locator("main")).to_contain_text("Version 3, the newest")
    assert page.locator("pre").text_content() == moved


def test_owners_are_listed_and_a_nudge_goes_to_the_one_that_is_shown(page, daemon):
    page.goto("/?q=bob")
    expect(page.locator("tbody th")).to_contain_text(["2 owners: 2 stale"])
    page.goto("/agent?id=pair")
    expect(page.locator("#owner")).to_have_text("ann")
    write(daemon.folder / "of-ann.md", "- Likes jazz\n- Has a cat\n")
    wait_for(lambda: daemon.agent("pair")["owner"] == "bob", "ann's change")
    refresh(page)
    expect(page.locator("#owners li")).to_have_text(["bob stale", "ann fresh"])
    page.locator("#preview").click()
    expect(page.locator("#dialog-title")).to_contain_text("conversation with bob")
    page.locator("#send").click()
    assert delivered(daemon, "pair")["owner"] == "bob"


def test_a_text_that_has_changed_since_its_preview_is_not_sent(page, daemon):
    page.goto("/agent?id=talks")
    page.locator("#preview").click()
    expect(page.locator("#dialog-text")).to_be_visible()
    talk(daemon.folder, "talks", ["I am getting a divorce in March."])
    wait_for(lambda: daemon.agent("talks")["owner_turns"] == 13, "the turn")
    page.locator("#send").click()
    expect(page.locator("#dialog-problem")).to_contain_text("Nothing was sent")
    assert not [nudge for nudge in daemon.nudges() if nudge["agent"] == "talks"]
    text = page.locator("#dialog-text").text_content()
    assert "divorce" in text
    page.locator("#send").click()
    sent = delivered(daemon, "talks")
    assert sent["text"] == text.replace("preview", sent["id"])


def test_a_snooze_lasts_as_chosen_and_every_hold_is_shown(page, daemon):
    page.goto("/agent?id=sleeps")
    page.locator("#duration").select_option("1 week")
    refresh(page)
    page.locator("#snooze").dblclick(delay=300)
    expect(page.get_by_role("status")).to_contain_text("Snoozed for 1 week")
    expect(page.locator("#holds li")).to_contain_text(
        ["The operator snoozed it.", "Quiet hours are"]
    )
    # The snooze ends within the quiet hours of a week from now.
    start = (time.time() + 7 * DAY) // HOUR * HOUR
    status = daemon.agent("sleeps")
    assert status["next_nudge"] in (iso(start + 3 * HOUR), iso(start + 2 * HOUR))
    expect(page.locator("#next")).to_contain_text(status["next_nudge"][:16].replace("T", " "))
    page.locator("#preview").click()
    expect(page.locator("#dialog-note")).to_contain_text("although the operator snoozed it")


def test_a_failing_channel_is_named(page, daemon):
    wait_for(lambda: "fails" in daemon.agent("cut-off")["summary"], "a failed send")
    for path, place in (("/agent?id=cut-off", ".lead"), ("/?q=cut-off", "[data-label=Nudge]")):
        page.goto(path)
        expect(page.locator(place)).to_contain_text("sending through the webhook channel fails")
        expect(page.locator(place)).not_to_contain_text("under way")


def test_each_scenario_has_a_chart_and_the_comparison_that_fired_is_shown(page, daemon):
    talk(daemon.folder, "scored", ["From now on, never use emoji."], HOUR, session="earlier")
    with (daemon.folder / "scored.jsonl").open("a") as log:
        for turn in range(1, 41):
            fall = 0.9 if turn <= 10 else 0.6 if turn <= 20 else None
            for scenario, score in (("rising", 2 + turn / 10), ("falling", fall)):
                line = {"ts": iso(time.time() - 100 + turn), "role": "score", "session": "s"}
                if score:
                    print(
                        json.dumps(line | {"turn": turn, "scenario": scenario, "score": score}),
                        file=log,
                    )
    wait_for(lambda: "quality_drop" in daemon.agent("scored")["reasons"], "the drop")
    page.goto("/agent?id=scored")
    falling, rising = (page.locator(".scenario", has_text=name) for name in ("falling", "rising"))
    expect(falling.locator(".score").last).to_have_text("Turn 20: 0.60, 1 score")
    expect(rising.locator(".score").last).to_have_text("Turn 40: 6.00, 1 score")
    expect(falling.locator("figcaption")).to_contain_text("Fired: The score (falling) fell 33%")
    row = page.locator("tr", has_text="Quality drop, turn 1-5 to 16-20")
    expect(row.locator(".crossed")).to_contain_text("33% (0.90 to 0.60)")
    expect(page.get_by_role("region", name="Instructions")).to_contain_text("never use emoji")


def test_search_finds_the_words_of_a_row_and_the_tiles_follow(page):
    page.goto("/?q=no+channel")
    expect(page.locator("tbody th > a")).to_have_text(["leaves"])
    expect(page.locator(".tile strong")).to_have_text(["1", "0", "0", "0"])
    page.goto("/?q=nowhere+missing")
    expect(page.locator("tbody th > a")).to_have_text(["unread"])
    expect(page.locator("[data-label='Turns since']")).to_have_text("not read")
    page.get_by_role("link", name="unread").click()
    expect(page.locator("#timeline")).to_contain_text("The transcript has not been read.")
    expect(page.locator("tr", has_text="Owner turns since")).to_contain_text("not measured")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_pages_read_well_at_320_pixels(browser, daemon, scheme):
    with visiting(browser, daemon, viewport=PHONE, color_scheme=scheme) as page:
        paths = ["/", *(f"/agent?id={name}" for name in ("forgets", "unread", "sleeps", "scored"))]
        for path in (
            *paths,
            *(f"/agent?id=knows&days={days}" for days in ("", 1, 7, 30, 180, 999)),
        ):
            assert page.goto(path).ok
            page.evaluate("document.querySelectorAll('details').forEach((d) => d.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
            assert page.evaluate(LOWEST_CONTRAST) >= 4.5, path
            assert not re.search(r"`|: is missing", page.inner_text("main")), path
            boxes = [date.bounding_box() for date in page.locator(".date:visible").all()]
            boxes.sort(key=lambda box: box["x"])
            assert all(a["x"] + a["width"] + 4 < b["x"] for a, b in pairwise(boxes)), path


def test_a_page_keeps_up_and_says_why_when_it_cannot(page, daemon):
    page.goto("/agent?id=leaves")
    expect(page.locator("h1 + p")).to_contain_text(
        re.compile(r"stale since 2.*last change 2", re.S)
    )
    page.get_by_text("Latest decisions").click()
    refresh(page)
    expect(page.locator("#decisions dl")).to_be_visible()

    with daemon.frozen():
        for _ in range(2):  # one asks, and one runs out of patience
            page.clock.fast_forward(15_000)
        page.clock.fast_forward(9_000)
        expect(page.locator("#offline")).to_contain_text("does not answer")

    config = yaml.safe_load(daemon.config.read_text())
    daemon.config.write_text(yaml.safe_dump(config | {"agents": config["agents"][:-1]}))
    wait_for(lambda: not daemon.agent("leaves"), "the reload")
    refresh(page)
    expect(page.locator("main")).to_contain_text("removed from the config")
    expect(page.locator("#offline")).to_be_hidden()
