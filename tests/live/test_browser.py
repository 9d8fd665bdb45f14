"""The dashboard of a real daemon in real Chromium, with hostile text wherever text can be."""

import json
import os
import time
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.live.browser import LOWEST_CONTRAST, PHONE, chromium, press, tab_to, visiting
from tests.support.processes import Daemon, beliefwatch, wait_for, write_config
from triggers.clock import iso
from triggers.domain.settings import DAY

pytestmark = pytest.mark.live

HOSTILE = "</pre></title></svg>\"'><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"
AGENT, OWNER, TOKEN = f"a/b?#%41 {HOSTILE}", f"o&x=1\r\n{HOSTILE}", "open-sesame"


def write_agent(folder, agent_id):
    folder.mkdir()
    then = time.time() - 21 * DAY
    (folder / "beliefs.md").write_text(f"- Likes `{HOSTILE}`\n- {'W' * 400}\n- \u202eשלום\x1b[2J\n")
    os.utime(folder / "beliefs.md", (then, then))
    with (folder / "events.jsonl").open("w") as log:
        for turn in range(1, 23):
            common = {"ts": iso(then + 20 * DAY + turn * 60), "owner": OWNER, "session": "s"}
            said = f"My sister moved to {HOSTILE} on May {turn}."
            for role, more in (("user", {}), ("assistant", {"score": 0.9 - turn % 3 / 50})):
                print(json.dumps({**common, "role": role, "text": said, **more}), file=log)
    return {
        "id": agent_id,
        "beliefs": folder / "beliefs.md",
        "events": folder / "events.jsonl",
        "channel": {"type": "file", "path": folder / "inbox.jsonl"},
        "nudge": {"max_per_day": 0},  # only the operator's own nudges go
    }


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    agents = [write_agent(folder / "hostile", AGENT), write_agent(folder / "dots", "..")]
    with Daemon(write_config(folder, agents, token=TOKEN)) as running:
        running.folder = folder
        wait_for(lambda: running.agent(AGENT) and running.agent(".."), "both agents to be read")
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def test_the_link_of_open_logs_a_browser_in_for_pages_and_actions(browser, daemon):
    link = beliefwatch("open", "--no-browser", home=daemon.folder).stdout.strip()
    with browser.new_context(base_url=daemon.url) as tab:
        page = tab.new_page()
        page.set_content(f'<a href="{link}">From another site</a>')
        page.get_by_role("link").click()
        page.wait_for_url(f"{daemon.url}/")
        assert page.goto("/agent?id=..").ok
        page.locator("[data-action=preview]").click()
        expect(page.locator("#dialog-text")).to_contain_text("[beliefwatch ")
        assert page.evaluate("document.cookie") == ""


def test_search_preview_send_and_outcome_by_keyboard_alone(browser, daemon):
    folder = daemon.folder / "hostile"
    with visiting(browser, daemon) as page:
        page.goto("/")
        tab_to(page, page.get_by_role("searchbox"))
        page.keyboard.type("a/b?#")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.locator("tbody tr")).to_have_count(1)
        with page.expect_navigation():
            press(page, page.locator("tbody a"))
        expect(page.locator("h1")).to_contain_text(AGENT)
        assert page.locator(".freeze.ongoing rect").first.bounding_box()["width"] > 800
        expect(page.locator(".score")).to_have_count(22)

        press(page, page.locator("#preview"))
        expect(page.locator("#dialog-text")).to_contain_text("moved to </pre></title></svg>")
        assert not (folder / "inbox.jsonl").exists()
        press(page, page.get_by_role("button", name="Send now"))
        expect(page.get_by_role("status")).to_contain_text("on its way")
        inbox = folder / "inbox.jsonl"
        sent = json.loads(wait_for(lambda: inbox.exists() and inbox.read_text(), "the nudge"))
        assert (sent["agent"], sent["owner"]) == (AGENT, OWNER)

        page.keyboard.press("Enter")  # the focus is back on the button
        expect(page.get_by_role("dialog")).to_be_visible()
        press(page, page.get_by_role("button", name="Send now"))
        expect(page.locator("#dialog-problem")).to_contain_text("no outcome yet")
        page.keyboard.press("Escape")

        with (folder / "events.jsonl").open("a") as log:
            for role, text in (("user", sent["text"]), ("assistant", f"Saved {HOSTILE}")):
                turn = {"ts": iso(time.time()), "role": role, "text": text, "session": "s"}
                print(json.dumps(turn), file=log)
        with (folder / "beliefs.md").open("a") as beliefs:
            beliefs.write(f"- Sister lives in `{HOSTILE}`\n")
        wait_for(lambda: daemon.outcomes() == ["updated"], "the outcome")
        page.reload()
        expect(page.locator(".freeze.ended")).to_contain_text("21 days with no change")
        press(page, page.locator(".nudge summary"))
        expect(page.locator(".nudge ins")).to_be_visible()
        expect(page.locator(".nudge ins")).to_contain_text(HOSTILE)
        assert page.locator(".nudge pre").all_text_contents() == [sent["text"], f"Saved {HOSTILE}"]
        expect(page.locator("main img, main script")).to_have_count(0)


def test_a_snooze_starts_and_ends_for_an_id_of_dots(browser, daemon):
    with visiting(browser, daemon) as page:
        page.goto("/agent?id=..")
        press(page, page.locator("#snooze"))
        expect(page.get_by_text("snoozed until")).to_be_visible()
        assert daemon.agent("..")["hold"]["cause"] == "snoozed"
        press(page, page.get_by_role("button", name="End the snooze"))
        expect(page.get_by_role("status")).to_have_text("The snooze is over.")
        assert daemon.agent("..")["hold"]["cause"] != "snoozed"


def test_an_open_page_says_when_it_is_out_of_date(browser, daemon):
    with visiting(browser, daemon) as page:
        page.clock.install()
        page.goto("/")
        for offline in (True, False):
            page.context.set_offline(offline)
            page.clock.fast_forward(16_000)
            expect(page.locator("#offline")).to_be_visible(visible=offline)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_page_fits_a_phone_and_can_be_read(browser, daemon, scheme):
    query = urlencode({"id": AGENT})
    with visiting(browser, daemon, viewport=PHONE, color_scheme=scheme) as page:
        for path in ("/", f"/agent?{query}", f"/beliefs?{query}", f"/?{urlencode({'q': HOSTILE})}"):
            assert page.goto(path).ok
            page.evaluate("document.querySelectorAll('details').forEach((d) => d.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
            assert page.evaluate(LOWEST_CONTRAST) >= 4.5, path
            expect(page.locator("main img, main script")).to_have_count(0)
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 128) == (scheme == "dark")
