"""Links in the docs, and the pages that deployed files point to, lead somewhere."""

import itertools
import re
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from tests.support.needs import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def _anchors(page):
    """As GitHub makes them."""
    tokens, anchors = _tokens(page), set()
    for opening, inline in itertools.pairwise(tokens):
        if opening.type == "heading_open":
            title = "".join(part.content for part in inline.children)
            anchor = slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            repeats = 0
            while anchor in anchors:
                repeats += 1
                anchor = f"{slug}-{repeats}"
            anchors.add(anchor)
    return anchors


def _resolves(link, folder, page=None):
    url = urlsplit(link)
    target = (folder / unquote(url.path)).resolve() if url.path else page
    return target.exists() and (not url.fragment or unquote(url.fragment) in _anchors(target))


def test_relative_links_and_their_anchors_resolve():
    links = [
        (page, link)
        for page in PAGES
        for token in _tokens(page)
        for part in token.children or ()
        if (link := part.attrs.get("href") or part.attrs.get("src")) and not urlsplit(link).scheme
    ]
    assert len(links) > len(PAGES)
    assert [(p.name, link) for p, link in links if not _resolves(link, p.parent, p)] == []


def test_alert_rules_and_deployed_files_name_pages_that_exist():
    files = [ROOT / "docker-compose.yml", *ROOT.glob("deploy/**/*"), *ROOT.glob("systemd/**/*")]
    links = [
        (file.name, link)
        for file in files
        if file.suffix in (".yml", ".yaml", ".json", ".service")
        for link in re.findall(r"docs/[\w/-]+\.md(?:#[\w-]+)?", file.read_text())
    ]
    assert "rules.yml" in dict(links)
    assert [(name, link) for name, link in links if not _resolves(link, ROOT)] == []
