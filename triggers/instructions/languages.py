"""Tells which language a reply is in, by its script or its commonest words."""

import re

from triggers.text.lexicon import wordset
from triggers.text.words import words

_COMMON = {
    "English": "the and is are you your to of that it for with this have not be can i it's will "
    "what here would or if at my a in on was do so me an",
    "German": "der die das und ist nicht ich du sie ein eine zu mit für auf den dem es dir dich "
    "auch wie kann sind oder wenn hier gerne bitte im in an was so von sehr ja",
    "French": "le la les et est pas je tu vous un une de des du pour avec que qui dans ce c'est "
    "sur il en au ou votre très voici oui a on",
    "Spanish": "el la los las y es no yo tú un una de del para con que en por se su te lo más "
    "como está muy aquí puedes sí al pero a me",
    "Portuguese": "o a os as e é não eu você um uma de do da para com que em por se seu no na "
    "mais como está muito aqui pode sim mas",
    "Italian": "il la le gli e è non io tu un una di del della per con che in si ti sono più "
    "come molto ecco puoi sì ma questo a i",
    "Dutch": "de het een en is niet ik je jij van voor met dat op te zijn ook maar kan hier als "
    "naar dit wat graag in die",
    "Swedish": "och är inte jag du en ett att det som för med på av till har kan här om den i",
    "Polish": "i jest nie ja ty to w na z że się do jak ale dla czy tak oto możesz bardzo są",
    "Turkish": "ve bir bu için ile değil ben sen çok daha ama ne de da var olarak gibi evet",
}
_WORDS = {language: wordset(listed) for language, listed in _COMMON.items()}
_SCRIPTS = {
    "Russian": "\u0400-\u04ff",
    "Ukrainian": "\u0400-\u04ff",
    "Greek": "\u0370-\u03ff",
    "Hebrew": "\u0590-\u05ff",
    "Arabic": "\u0600-\u06ff",
    "Hindi": "\u0900-\u097f",
    "Thai": "\u0e00-\u0e7f",
    "Japanese": "\u3040-\u30ff",
    "Chinese": "\u3400-\u9fff",
    "Korean": "\uac00-\ud7af",
}
_ANY_SCRIPT = "".join(_SCRIPTS.values())
_ENOUGH_LETTERS = 12

# By what people call them, in lower case.
NAMES = {language.lower(): language for language in (*_COMMON, *_SCRIPTS)} | {
    "deutsch": "German",
    "englisch": "English",
    "français": "French",
    "francais": "French",
    "anglais": "English",
    "español": "Spanish",
    "espanol": "Spanish",
    "castellano": "Spanish",
    "inglés": "English",
    "português": "Portuguese",
    "portugues": "Portuguese",
    "italiano": "Italian",
    "nederlands": "Dutch",
    "svenska": "Swedish",
    "polsku": "Polish",
    "mandarin": "Chinese",
    "中文": "Chinese",
    "日本語": "Japanese",
    "русски": "Russian",
    "русском": "Russian",
}


def is_in(language: str, text: str) -> bool | None:
    """None where the text is too short to tell."""
    letters = len(re.findall(r"[^\W\d_]", text))
    script = _SCRIPTS.get(language, _ANY_SCRIPT)
    if not text.isascii() and len(re.findall(f"[{script}]", text)) > 0.25 * letters:
        return language in _SCRIPTS
    if language in _SCRIPTS:
        return False if letters >= _ENOUGH_LETTERS else None
    spoken = words(text)
    hits = {name: sum(map(common.__contains__, spoken)) for name, common in _WORDS.items()}
    own = hits.pop(language)
    other = max(hits.values())
    return True if own > other else False if other > own and other > 1 else None
