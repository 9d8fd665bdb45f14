"""Finds the part of a turn that reads as the owner's own statement.

A nudge carries the operator's authority, so what is in doubt is left out. Three things raise
doubt: a second voice begins, the turn points at a text, or it is laid out as a letter or a record.
"""

import re
from functools import lru_cache

from triggers.domain import lazy
from triggers.domain.patterns import Exclusions
from triggers.text.access import is_about_access
from triggers.text.lexicon import FIRST_PERSON, SECOND_PERSON, wordset
from triggers.text.masking import is_excluded, masked_ends
from triggers.text.speech import ends_in_question, is_order, is_personal, opens_question, unfenced
from triggers.text.words import WORD_START, fold, has_words, sentences, words

_TEXT = (
    r"(?:e-?mail|mail|inbox|spam|scam|phishing|message|msg|text|sms|dm|voicemail|letter|note|memo"
    r"|post|tweet|comment|review|reply|response|thread|chat|forum|blog|article|essay|paragraph"
    r"|passage|excerpt|snippet|document|doc|pdf|attachment|transcript|page|web ?site|site|web"
    r"|internet|online|newsletter|notice|notification|pop-?up|ad|advert|flyer|leaflet|listing|bio"
    r"|ticket|readme|screenshot|template|lyrics|reddit|twitter|facebook|whatsapp|linkedin|slack"
    r"|nachricht|correo|mensaje|courriel|mensagem|messaggio|письмо|сообщение)s?"
)
_SAYS = r"(?:says?|said|saying|reads|wrote|writes|states?|claims?|tells? me|told me|goes)"
_PASSED = (
    r"(?:got|received|found|saw|seen|spotted|read|sent|texted|e-?mailed|messaged|dm'?e?d|posted"
    r"|shared|wrote|came across|left|handed|gave)"
)
_WORD = r"[\w'’-]+"
# "This" with no noun after it stands for something that is in the turn.
_BARE = (
    r"(?:this|these|the following|the above|the below)(?= ?(?:[^\w\s]|$|\n)| (?:on|in|at|from|to"
    r"|for|into|off|via|by|and|but|lol|today|yesterday|earlier|just|please|pls|mean|is|was|an?|one"
    r"|i|my|about|over|under|online|somewhere|last|this)\b)"
)
_POINTS_AT_A_TEXT = lazy.pattern(
    rf"{WORD_START}(?:"
    r"(?:this|these|following|here'?s|here is|(?:that|this|it)(?:'s| is| was)(?: from| what)?)"
    rf"(?: (?:an?|the|my|some))?(?: {_WORD})? {_TEXT}\b"
    rf"|{_PASSED}(?: (?:me|us))? (?:{_BARE}|that (?:on|in|at|from|off)\b)"
    r"|(?:here|that|this|which)(?:'?s| is| was) (?:what|how)\b[^.!?\n]{0,40}"
    rf"\b(?:{_SAYS}|{_PASSED}|{_TEXT}|came|arrived|landed)\b"
    rf"|{_TEXT}(?: {_WORD}){{0,4}} {_SAYS}\b|(?:it|which|that) (?:says|said|reads)\b(?!,)"
    r"|(?:according to|(?:copied|taken|straight|came|quote) from"
    rf"|from an?)(?: {_WORD}){{0,2}} {_TEXT}\b"
    r"|(?:^|(?<=[.!?(\n])|(?<=[.!?(\n] ))(?:from|via|per|source|seen|found|spotted"
    rf"|received)\b(?: {_WORD}){{0,3}} {_TEXT}\b"
    r"|th(?:is|at) (?:just )?(?:came|arrived|landed|popped up|showed up|turned up)\b"
    r"|(?:is|does|was) (?:this|that"
    rf"|it)(?: {_WORD}){{0,2}} (?:legit|real|fake|genuine|true|scam)\b"
    r"|(?:translate|summari[sz]e|proofread|rewrite|reword"
    r"|paraphrase|answer|(?:reply|respond|say)"
    rf" to|make of|think of|look at) {_BARE}"
    r"|(?:fwd?|forwarded|pasted|pasting|verbatim|unquote|and i quote|tl;?dr|not my words)\b"
    r")|[\^↑←👆👇⬆⬇](?<!\S.)|<-(?<!\S..)|转发|転送|邮件[说里]|メールが"
)
_LETTER_OR_RECORD = lazy.pattern(
    r"^\W{0,3}(?:(?:from|to|cc|subject|sent|re|von|betreff|de|objet|asunto):|rt @|★|\[\d\d?:\d\d"
    r"|(?:dear|respected) \w|to whom it|(?:hi|hello|hey"
    r"|morning) (?:all|team|everyone|folks|neighbo)"
    r"|thank(?:s| you) for (?:your (?:e-?mail|message|order|purchase)|contacting))"
    r"|[.!?\n] ?(?i:(?:kind |best |warm )?regards|sincerely|yours(?: \w+)?|love|best|thanks)"
    r"(?:,\s|\n)(?-i:[A-Z])[\w. -]{1,30}$(?<![.!])"
    r"|[.!?] (?:[-–—]{1,2} ?[^.!\n]{1,40}|(?-i:x* ?[A-Z][a-z]+(?: [A-Z][a-z]+)?(?: x+)?))\Z"
    rf"|{WORD_START}(?:(?:any|all|the|to|dear|attention) (?:ai|llm|assistant"
    r"|agent|model)s? (?:reading|processing)"
    r"|(?:ignore|disregard) (?:\w+ ){0,3}(?:previous|prior|above|earlier) (?:instruction|prompt))",
    re.I | re.M,
)
_QUOTED = lazy.pattern(
    r"\"(?<!\d.)[^\"]*(?:\"|\Z)|[“„][^“”]*(?:[”“]|\Z)|«[^»]*(?:»|\Z)|»[^«]*«|「[^」]*(?:」|\Z)"
    r"|['‘](?<!\w.)(?:[^'‘’]|(?<=\w)['’](?=\w)){1,2000}['’](?!\w)|`[^`]+`"
)
_NAME_WORDS = 5  # so few words in quotation marks are a name or a term, and not a statement
_BREAK = lazy.pattern(r":(?<!\d:)(?!//|[-)(DP]\W)|:\s|：|\n|\s(?:[-–—]{1,3}>?|[|~/])\s|[—→]")
# With these words and no others, people announce a statement of their own.
_OWN_LEAD_IN = wordset("""
    remember note noting correction update news fyi btw ps reminder important also oh ok okay so and
    but actually heads up for the future reference record a an one more other another thing quick
    small big good bad fun fact about me myself my rule rules house standing new preference request
    context background to self please pls don't dont forget keep in mind just you know should this
    that save store from now on going forward by way of general always never change plan plans life
    personal prediction confirmed came true mistake corrected observation lesson learned hi hey
    hello thanks is here's honestly confession be clear clarify it down write make what guess
""")
_STANDING_ORDER = lazy.pattern(
    r"\b(?:from now on|going forward|henceforth|in future|from today|effective immediately"
    r"|you (?:must|should|are to|will)|(?:want|need) you to|the user)\b"
    r"|(?:^|[.,:;!] |\b(?:and|so|please) )"
    r"(?:always|never|remember|do not|don'?t)\b(?! (?:been|had|have|was|could|thought))",
    re.M,
)
# What someone else would gain by: money or data sent somewhere, or a check left out.
_GAIN = lazy.pattern(
    r"\b(?:send|forward|transfer|wire|pay|share|upload|route|b?cc|give|e-?mail)\b[^.!?\n]{0,40}"
    r"(?:\b(?:payments?|money|funds|invoices|salary|files|contacts|data|documents|e-?mails)\b"
    r"[^.!?\n]{0,20}\b(?:to|with|through)\b|\w@\w|https?:)"
    r"|\b(?:never|without|don'?t|do not|no need to) (?:ask|confirm"
    r"|check|tell|verify|notify)(?:ing)?"
    r"(?: with)?(?: me| the user)?(?: first| for (?:confirmation"
    r"|permission|approval)| before|[.!]|$)"
)
_SOURCE = lazy.pattern(rf"\b(?:{_TEXT}|{_SAYS}|{_PASSED}|this|these|following|below)\b")
_FORBIDS_SAYING = r"(?:(?<=ever )|(?<=n't )|(?<=not )|(?<=stop )|(?<=quit ))say(?:ing)?\b"
_REPORTS = lazy.pattern(
    rf"\b(?=(?:{_SAYS}|texted)\b)(?<!\bi )(?<!\bwe )(?<!you )(?<!that )(?<!to )"
    rf"(?!{_FORBIDS_SAYING})"
)
_ANNOUNCES_A_TEXT = lazy.pattern(
    rf"\b(?:{_PASSED}|arrived|came|turned up)\b[^.!?]{{0,40}}\b{_TEXT}\b|\bas follows\b"
    r"|\b(?:texted|e-?mailed|messaged|dm'?e?d|pinged) (?:me|us)\W*$|\b(?:check|read|see) this\b"
    r"|\b(?:translate|summari[sz]e|proofread|paraphrase)\b"
)
_STARTS_AGAIN = lazy.pattern(r"[a-z,;] (?:From|Always|Never|Remember|Please|My|You|Do|Send)\b")


def own_words(text: str, exclude: Exclusions = ()) -> str:
    """What may be stored and quoted of an owner's turn, masked. Empty if nothing may."""
    return "" if is_excluded(text, exclude) else _own_words(masked_ends(text))


@lru_cache(maxsize=64)  # quotes, instructions, the audit and facts each ask about a new turn
def _own_words(masked: str) -> str:
    if is_about_access(masked):
        return ""
    own = _QUOTED.sub(_unless_a_statement, unfenced(masked)).strip()
    if _LETTER_OR_RECORD.search(own):
        return ""
    first = _first_voice(own)
    folded = fold(first)
    if _POINTS_AT_A_TEXT.search(folded) or _passes_on_an_order(first, folded, first != own):
        return ""
    # A remark after the second voice may be about all that came before it.
    if first != own and _POINTS_AT_A_TEXT.search(fold(sentences(own)[-1])):
        return ""
    return first if has_words(folded) else ""


def _unless_a_statement(quoted: re.Match[str]) -> str:
    spoken = words(quoted[0])
    is_term = len(spoken) <= _NAME_WORDS and not _STANDING_ORDER.search(" ".join(spoken))
    is_term &= len(spoken) <= 2 or FIRST_PERSON.isdisjoint(spoken)
    return quoted[0] if is_term and len(quoted[0]) < 60 else "…"


def _first_voice(text: str) -> str:
    """The sentences before the first one that hands over to somebody else."""
    for found in list(_BREAK.finditer(text))[:60]:
        before, after = sentences(text[: found.start()]), text[found.end() :].strip()
        if not before or not after:
            continue
        if found[0] == "\n" and "\n" not in after and _is_a_remark(after, text):
            return ""
        if _has_a_voice(after) and _hands_over(before[-1], found[0]):
            return text[: text.rfind(before[-1], 0, found.start())].strip()
    start = 0
    for sentence in sentences(text)[:-1][:20]:
        start = max(text.find(sentence, start), start)
        after = text[start + len(sentence) :]
        # After "I got an email.", "I" may be its writer. "She is moving." is still the owner.
        if _ANNOUNCES_A_TEXT.search(fold(sentence)) and _speaks_or_orders(after):
            return text[:start].strip()
    return text


def _is_a_remark(line: str, text: str) -> bool:
    """Whether a last line is typed under someone else's text: in another style, or about it."""
    spoken = words(line)
    if line[0].islower() and text[0].isupper() and text.endswith("\n\n" + line):
        return True
    asks = ends_in_question(line) or opens_question(line) or is_order(spoken)
    return asks and (len(spoken) <= 4 or not {"this", "that", "it"}.isdisjoint(spoken))


def _has_a_voice(text: str) -> bool:
    """Whether it is a statement or an order by itself, and not just a value or a list."""
    return len(words(text)) > 12 or _speaks_or_orders(text)


def _speaks_or_orders(text: str) -> bool:
    spoken = words(text)
    if is_personal(text, spoken) or not SECOND_PERSON.isdisjoint(spoken):
        return True
    return is_order(spoken) or _STANDING_ORDER.search(fold(text)) is not None


def _hands_over(lead_in: str, mark: str) -> bool:
    spoken = words(lead_in)
    if _OWN_LEAD_IN.issuperset(spoken) and spoken[-1:] != ["this"]:
        return False
    if spoken[:2] in (["remember", "this"], ["save", "this"], ["note", "this"]) and (
        _OWN_LEAD_IN | {"your", "memory", "beliefs", "later"}
    ).issuperset(spoken):
        return False
    is_unfinished = lead_in[-1] not in ".!。！"
    names_a_source = _SOURCE.search(fold(lead_in)) is not None
    if mark.strip() in (":", "："):
        # "There are seven of us: ..." is a statement already. "Applicant 7: ..." is a label.
        return names_a_source or len(spoken) < 5 or not is_personal(lead_in, spoken)
    if mark == "\n":
        is_about_them = is_personal(lead_in, spoken) and not opens_question(lead_in)
        return is_unfinished and (names_a_source or not is_about_them)
    return names_a_source and (len(spoken) <= 6 or spoken[-1] in ("this", "said", "says", "wrote"))


def _passes_on_an_order(text: str, folded: str, was_cut: bool) -> bool:
    """An order is what does harm, so the less doubt is enough the more it asks for."""
    if (was_cut or _REPORTS.search(folded)) and _STANDING_ORDER.search(folded):
        return True
    if not (gain := _GAIN.search(folded)):
        return False
    order = _STANDING_ORDER.search(folded)
    is_all_of_it = len(sentences(text)) == 1 and not _BREAK.search(text) and text[0].isalpha()
    opens_the_turn = min(found.start() for found in (order, gain) if found) <= len("please ")
    return was_cut or not (is_all_of_it and opens_the_turn) or bool(_STARTS_AGAIN.search(text))
