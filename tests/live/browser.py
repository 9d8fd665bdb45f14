"""What the browser tests share."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.needs import program

PHONE = {"width": 320, "height": 740}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]

# The lowest contrast of any text against what is painted behind it, as WCAG defines it.
LOWEST_CONTRAST = """() => {
  const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
  const light = (colour) => {
    pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) =>
      v <= 10 ? v / 3294.6 : ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  };
  const texts = [...document.querySelectorAll("body *")].filter((node) =>
    [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim()));
  return Math.min(...texts.map((node) => {
    const ratio = light(getComputedStyle(node).color) / light(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@contextmanager
def chromium():
    path = program("chromium", "chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@contextmanager
def visiting(browser, daemon, **settings):
    """Fails if any script of the text's runs, the policy refuses anything, or a request leaves."""
    credentials = {"username": "operator", "password": daemon.token}
    with browser.new_context(base_url=daemon.url, http_credentials=credentials, **settings) as tab:
        page, trouble, asked = tab.new_page(), [], []
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("console", lambda line: "Policy" in line.text and trouble.append(line.text))
        page.on("request", lambda request: asked.append(request.url))
        yield page
        assert trouble == []
        assert all(url.startswith(daemon.url) for url in asked)


def tab_to(page, locator):
    for _ in range(80):
        page.keyboard.press("Tab")
        if locator.evaluate("node => node === document.activeElement"):
            assert locator.evaluate("node => getComputedStyle(node).outlineStyle") != "none"
            return
    raise AssertionError(f"the keyboard never reached {locator}")


def press(page, locator):
    tab_to(page, locator)
    page.keyboard.press("Enter")
