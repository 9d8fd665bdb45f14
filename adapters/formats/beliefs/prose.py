"""The entries of Markdown and plain text: list items, table rows and paragraphs."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec.structs import replace

from adapters.formats.beliefs.limits import LimitError, check_length, single_spaced, within_limits
from adapters.formats.beliefs.structured import MAX_DEPTH, TOO_DEEP, yaml_entries
from triggers.domain.beliefs import Entry
from triggers.domain.stamps import is_stamp

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_LINES = 75_000
_MAX_TOKENS = 8 * MAX_LINES  # a short row of a wide table is filled up with cells

_MAX_NESTING = 2 * MAX_DEPTH + 2  # a list and its item are a level each
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n(?=[\w\"'#])(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_COMMENT = re.compile(r"(?<!`)<!--(.*?)(-->|\Z)", re.DOTALL)
_BULLET = re.compile(r"[•◦▪‣·●○■・]\s*|(?:[-*+–—]|\d{1,3}[.)])(?:\s+|$)")
_SURE_BULLET = re.compile(r"[•◦▪‣●○■・]|[-*+] ")
_LABEL = re.compile(r"[*_]{0,2}\w[\w '/()-]{0,40}[*_]{0,2}[:：]")
_DECORATION = re.compile(r"[\s\-=_*#|:.>~§+─━═]*|\[[ x]\]|</?\w+ ?/?>")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)*_]*$")
_WIDE = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # scripts that wrap with no space
_WIDE_WRAP = re.compile(f"(?<=[{_WIDE}])\n(?=[{_WIDE}])")

# A line that Markdown reads the same way whatever such lines stand around it.
_SIMPLE_LINE = re.compile(r"(#{1,6}) ([^\W_][^#]*)|[-*] ((?:\*\*)?[^\W\d_].*)|")

_Line = tuple[int, str]


def markdown_entries(text: str, name: str) -> Iterator[Entry]:
    return _entries(text, name, plain=False)


def text_entries(text: str, name: str) -> Iterator[Entry]:
    """As Markdown, but lines that are not wrapped prose are a belief each."""
    return _entries(text, name, plain=True)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING, "html": False}).enable("table")
    # Indented text is not code here, and a link's definition is content.
    parser.disable(["code", "reference"])
    parser.parse("a\n")  # builds its rule tables, which threads must not race to do
    return parser


def _entries(text: str, name: str, plain: bool) -> Iterator[Entry]:
    if text.count("\n") > MAX_LINES:
        raise ValueError(f"has more than the limit of {MAX_LINES:,} lines")
    check_length(text)
    entries, text = _front_matter(text.replace("\r\n", "\n"), name)
    comments, text = _comments(text, name)
    headings: list[Entry] = []
    above: dict[str, str] = {}
    for tag, first, content in _blocks(text.replace("\xa0", " ")):
        lines = _numbered(content, first)
        if tag.startswith("h"):
            title = _joined(lines)
            above = {level: kept for level, kept in above.items() if level < tag}
            headings += [Entry(title, tuple(above.values()), name, lines[0][0])] if title else []
            above[tag] = title
            continue
        section = tuple(above.values())
        for belief in _beliefs(tag, lines, plain):
            if not _DECORATION.fullmatch(said := _joined(belief)):
                entries.append(Entry(said, section, name, belief[0][0]))
    yield from entries or headings or comments


def _front_matter(text: str, name: str) -> tuple[list[Entry], str]:
    found = _FRONT_MATTER.match(text)
    if not found:
        return [], text
    try:
        entries = list(within_limits(yaml_entries(found[1], name), len(text)))
    except LimitError:
        raise
    except ValueError:
        entries = []
    if not entries or not all(entry.section for entry in entries):  # text between two rules
        return [], f"{text[: found.end(1)]}***{text[found.end(1) + 3 :]}"
    before = text.count("\n", 0, found.start(1))
    entries = [replace(entry, line=entry.line + before) for entry in entries]
    return entries, "\n" * found[0].count("\n") + text[found.end() :]


def _comments(text: str, name: str) -> tuple[list[Entry], str]:
    comments = []

    def take(found: re.Match[str]) -> str:
        if not found[2]:  # never closed: it must not hide the rest of the file
            return found[0]
        if said := single_spaced(found[1]):
            comments.append(Entry(said, file=name))
        return "\n" * found[0].count("\n")

    return comments, _COMMENT.sub(take, text)


def _blocks(text: str) -> list[tuple[str, int, str]]:
    """Headings (h1 to h6), paragraphs (p), list items (li), rows and code, by their first line."""
    text = text.replace("\r", "\n").replace("\0", "\ufffd")
    return _flat_list(text) or _parsed(text)


def _flat_list(text: str) -> list[tuple[str, int, str]] | None:
    """Most files hold only headings and one-line items, and need no parser."""
    blocks = []
    for number, line in enumerate(text.split("\n"), 1):
        if not (found := _SIMPLE_LINE.fullmatch(line)):
            return None
        marks, title, item = found.groups()
        if line:
            blocks.append((f"h{len(marks)}" if marks else "li", number, title or item))
    return blocks


def _parsed(text: str) -> list[tuple[str, int, str]]:
    parser, collector = _parser(), _BlockCollector()
    parser.block.parse(text, parser, {}, collector)
    collector.finish_token()
    return collector.blocks


class _BlockCollector(list["Token"]):
    """Stands in for the parser's list of tokens, which would take 2 KiB for each list item."""

    def __init__(self) -> None:
        self.blocks: list[tuple[str, int, str]] = []
        self._recent: deque[Token] = deque(maxlen=3)
        self._cells: list[str] = []
        self._headers: list[str] = []
        self._row_line = self._count = 0

    def append(self, token: "Token") -> None:
        self._count += 1
        if token.level >= _MAX_NESTING - 1:
            raise ValueError(TOO_DEEP)
        if self._count > _MAX_TOKENS:
            raise ValueError("has more blocks and table cells than the limit of about 200,000")
        self.finish_token()
        self._recent.append(token)

    def finish_token(self) -> None:
        """The parser fills a token in after it has appended it."""
        if not self._recent:
            return
        token = self._recent[-1]
        first = token.map[0] + 1 if token.map else 0
        if token.type == "fence":
            self.blocks.append(("code", first + 1, token.content))
        elif token.type == "tr_close":
            self._finish_row(is_header=self._recent[-2].tag == "th")
        elif token.type == "inline" and (opener := self._recent[-2]).tag in ("td", "th"):
            self._cells.append(token.content)
            self._row_line = first
        elif token.type == "inline":
            tag = opener.tag
            if opener.markup == "-" and not _is_title(token.content):
                tag = "p"  # a belief above a rule, which Markdown takes for a heading
            elif tag == "p" and self._recent[0].type == "list_item_open":
                tag = "li"
            self.blocks.append((tag, first, token.content))

    def _finish_row(self, is_header: bool) -> None:
        if is_header:
            self._headers = self._cells
        else:
            columns = zip(self._headers, self._cells, strict=False)
            kept = [cell for title, cell in columns if not _is_stamp_column(title, cell)]
            self.blocks.append(("row", self._row_line, " | ".join(kept).rstrip(" |")))
        self._cells = []


def _is_stamp_column(title: str, cell: str) -> bool:
    return len(title) < 200 and is_stamp(f"{title}:") and is_stamp(f"{title}: {cell}")


def _is_title(text: str) -> bool:
    return len(text.split(maxsplit=5)) <= 5 and not re.search(r"\n|[:：] *\S|[.。]$", text)


def _numbered(text: str, first: int) -> list[_Line]:
    return [(number, line.strip()) for number, line in enumerate(text.split("\n"), first)]


def _joined(lines: list[_Line]) -> str:
    text = single_spaced(_WIDE_WRAP.sub("", "\n".join(line for _, line in lines)))
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    return f"[x]{text[3:]}" if text.startswith("[X]") else text


def _beliefs(tag: str, lines: list[_Line], plain: bool) -> Iterator[list[_Line]]:
    if len(lines) == 1 or tag == "code":
        yield from ([line] for line in lines)
        return
    for run in _runs(lines, _BULLET if tag == "li" and _is_numbered(lines) else _SURE_BULLET):
        texts = [text for _, text in run]
        is_item = tag == "li" or _SURE_BULLET.match(texts[0])
        if not is_item and (all(map(_LABEL.match, texts)) or (plain and not _is_wrapped(texts))):
            yield from ([line] for line in run)
        else:
            yield run


def _is_numbered(lines: list[_Line]) -> bool:
    """Markdown folds a list into its first item when all of it is indented."""
    return any(text.startswith(("1. ", "2. ", "1) ", "2) ")) for _, text in lines[1:])


def _runs(lines: list[_Line], bullet: re.Pattern[str]) -> Iterator[list[_Line]]:
    """Cuts a paragraph around stamps, and at separators and bullets that Markdown does not know."""
    run: list[_Line] = []
    for line in lines:
        text = line[1]
        # Wrapping can leave "updated in May 2024." on a line of its own, in mid-sentence.
        continues = bool(run) and text[:1].islower() and not _LABEL.match(text)
        alone = text == "§" or (not continues and is_stamp(text))
        if run and (alone or bullet.match(text)):
            yield run
            run = []
        if alone:
            yield [line]
        else:
            run.append(line)
    if run:
        yield run


def _is_wrapped(lines: list[str]) -> bool:
    """Whether lines break in mid-sentence, and only where the next word would not have fitted."""
    if all(map(_SENTENCE_END.search, lines[:-1])):
        return False
    width = max(map(len, lines))
    full = all(
        len(line) + len(after.partition(" ")[0]) >= 0.7 * width for line, after in pairwise(lines)
    )
    runs_on = lines[0][:1].isupper() and any(line[:1].islower() for line in lines[1:])
    ends = _SENTENCE_END.search(lines[-1]) is not None
    return (runs_on and ends) or (full and width >= 25 and (runs_on or ends))
