"""The ways in which people give an instruction, limit it, or take it back.

Each is a regular expression for text in lower case.
"""

from triggers.instructions.languages import NAMES
from triggers.instructions.state import Rule
from triggers.text.lexicon import wordset

LANGUAGE = "|".join(NAMES)
_REPLIES = r"(?:repl(?:y|ies)|answers?|responses?|messages?|msgs?|explanations?)"
_EACH = r"(?:(?:every|each|all|your|ur|the|single|of|a|my) )"
_QUESTION = r"(?:questions?|qs?\b|pre?gunta|perguntas?|domanda)"

TOPICS = {
    Rule.NO_BULLETS: r"bullet(?:ed)?[ -]?(?:point(?:s|ed|ing)?|lists?)|(?<!the )bullet|bullet(?:s"
    r"|ing|ed| thing)|dot[ -]?points|(?:numbered |bulleted |a )?(?<!the )lists?|list format"
    r"(?:ting)?|point[ -](?:form|wise)|aufzählung\w*|opsomming\w*|stichpunkte?n?|viñetas|puces"
    r"|elenchi puntati",
    Rule.NO_EMOJI: r"[eé]mo[jg]i\w*(?:'s)?|emotic\w+|smil(?:ey|ie)s?(?: faces?)?|эмодзи|смайл\w+"
    r"|(?:little|yellow|cartoon) (?:faces|pictures)",
    Rule.NO_MARKDOWN: r"mark ?d[ow]{2}n(?: formatting| syntax)?|formatting|asterisks|markup|"
    r"(?<=no )md|bold(?=,| or| and)|formatierung",
    Rule.NO_EXCLAMATIONS: r"(?:(?:points? d'|signos de |pontos de |punti )?e[xs]clai?m(?!ed\b"
    r"|s\b)\w+)(?: ?(?:mark|point|sign)s?)?|(?:(?<=\")|(?<=more )|(?<=with )|(?<=the )|(?<=use ))!+"
    r"|ausrufezeichen|uitroeptekens|восклицательн\w+",
    Rule.NO_APOLOGIES: r"app?olog\w+|(?:say(?:ing)?|tell(?:ing)? me) (?:you're |you are )?[\"']?"
    r"(?:i'm )?sorry[\"']?|\"sorry\"|(?:(?<=the )|(?<=do )|(?<=more ))sorry|sorr(?:ys|ies|y's)"
    r"|entschuldigen|entschuldigungen|t'excuser|disculparte|disculpas|pedir perdón|desculpas"
    r"|scusarti",
    Rule.NO_CLOSING_QUESTION: r"(?:end|finish|clos|conclud|round|chiud|sign|wrap|termin)\w*,? "
    r"(?:[\w',]+ ){0,6}(?:with(?:out)?|w/?|on|in|con|com|par|not) (?:an?(?:other)? |some "
    rf"|u[nm][ae] )?(?:[\w-]+ ){{0,2}}{_QUESTION}|(?:end|finish|clos|sign)\w* "
    r"(?:[\w']+ ){0,4}by asking|(?:follow[ -]?up|closing|trailing|parting|sign-?off|wrap-up"
    rf"|check-in|engagement\S*|end-of-\w+) {_QUESTION}|(?:{_QUESTION}|ask(?:ing|ed)?) "
    rf"(?:\S+ ){{0,8}}(?:at|on|onto|to) the (?:end|close|bottom)|{_QUESTION} after\b(?! (?:the|that"
    rf"|this|my))|(?:last|final) (?:line|sentence) (?:\w+ ){{1,8}}{_QUESTION}|{_QUESTION} as "
    r"(?:your|the) (?:last|final)|rückfragen?",
    Rule.SHORT: rf"(?:long|lengthy|wordy|verbose|long-?winded|rambling|huge) {_REPLIES}"
    r"|walls? of text|(?:be|being) (?:so |too )?(?:wordy|verbose|long[ -]?winded)|rambl(?:e|ing)"
    r"|waffl(?:e\b(?!s)|ing)|yapping|(?:writing|sending|giving)(?: me)? (?:essays|novels)"
    r"|(?:writing|talking) so much",
}
# Words of TOPICS with other common meanings. They count in a turn about all of the agent's replies.
AMBIGUOUS = r"^(?:(?:a )?lists?|bullet|bold|markup|waffle|little \w+|sorry|apology)$"
QUOTED = r"(?<!\w)(?:\"(?P<double>[^\"]{2,40}?)[,.!]*\"|'(?P<single>[^\"]{2,40}?)[,.!]*')(?!\w)"
# Cheap to search for, and in every turn that the others can match.
ANY_TOPIC = (
    r"bullet|dot.?point|list|prose|paragraph|emo[jg]|emotic|smil|mark ?d|opsom|uitroep|восклиц"
    r"|format|asterisk|plain|excla| !|apolog|sorr|the end|so much|question|\bqs?\b|short|brie[fv]"
    r"|concis|terse|succinct|point|word|verbos|long|length|wall|rambl|waffl|essay|novel|sentence"
    r"|line|detail|call|address|refer|name|go by|puce|viñet|punt|aufz|moji|эмодзи|смайл|faces"
    r"|pictures|markup| md|bold|escla|ausruf|pologi|entschuld|excuser|sculpa|scusa|\bask|gunta"
    r"|domanda|perd|rückfr|yapp|kurz|brev|brièv|curt|cort|tiny|crisp|snappy|nenn|appelle|llám|llam"
    r"|chiam|chama|known as|to you|just use|write|ban|text|say|phrase|[\"“‘]| '|rule"
    rf"|instruction|language|huge|{LANGUAGE}"
)
# In most instructions, and rare elsewhere. Old turns of a long log are read only if they hold one.
CUES = ("moji", "ullet", "arkdown", "all me ", "now on", "pologi", "xclam", "it short", "oncise")

# Where an order can begin: not after a subject, as in "I never use emoji".
OPENING = (
    r"(?:^\W*|[,;:(—–…] ?| - |\.\. ?|\b(?:and|but|so|please|pls|plz|just|also|now|ok|okay|hey|oh"
    r"|btw|omg|ugh|lol|ps|mate|bro|god|ffs|please to|so like|um|uh|yeah|seriously|honestly|now on"
    r"|here on(?: out| in)?|forward|future|henceforth|(?:today|now on) (?:you|u)|today|kindly|do"
    r"(?= call)|rule|remember(?: to)?|(?:make sure|try|be sure) (?:to|you)|thanks|(?:can|could"
    r"|would|will) (?:you|u|ya|we)(?: maybe| possibly)?|let's|lets|(?:want|need|like|asked|told|for"
    r"|asking) (?:you|u)(?: to)?|(?:rather|prefer|wish) (?:you|u)(?:'d| would| to)?|if (?:you|u)"
    r"(?: could| would|'d)?|that you|i said|(?:you|u) (?:really )?(?:can|should|shall|must|may"
    r"|need to|have to|gotta|are to|will)) )(?:all?ways |only |just )?"
)
_DONT = r"(?:don'?t|do not|didn'?t)"
_GET_RID = (
    r"(?:stop(?! at| by)|quit|cut|drop|remove|banish|blacklist|veto|forbid|abolish|scrub|swear off"
    r"|steer clear|(?:break|kick|out of) the habit|ditch|lose|skip|avoid|omit|kill|ban|bin|nix"
    r"|retire|resist|cease|strike|refrain|abstain|dispense|eliminate|disable|axe|forgo|spare me"
    r"|cool it|get rid|do away|(?:leave|left|keep|lay|knock|ease|turn|switch|give|hold|pack)"
    r"(?:ing)?(?: [\w']+){0,2}? (?:out|off|up on|up(?= \w))|pack it in)(?:p?ed|p?ing)?"
)
# Said before the thing that is not wanted.
AGAINST = (
    rf"\b(?:no|none|zero|never|not|{_DONT}|shouldn'?t|mustn'?t|without|enough|less|{_GET_RID}|hate"
    r"|dislike|detest|loathe|despise|can(?:'?t|not) (?:stand|bear)|(?:sick|tired) of|fed up"
    r"|done with|free of|instead of|rather than|(?:prose|paragraphs|text|sentences) (?:over|to|>)"
    r"|keine?|ohne|hör auf|nie|jamais|nunca|nada de|deja de|sin|pare de|sem|não|evita|niente|non"
    r"(?= \w+ più)|basta|smettila|senza|arrête|sans|(?:plus|pas) d|plus de|pas de|ne \w+ plus|geen"
    r"|не используй|без|никаких)(?!\w)"
)
# Between AGAINST and the thing, these turn the order round or start another clause.
TURNS_IT = (
    r"\b(?:stop|forget|mind|worry|afraid|avoid|hesitate|shy|hold|skip|drop|leave|remove|lose|think"
    r"|know|sure|understand|idea|problem|enough|wrong|bad|against|i|but|because|about|my|his|her"
    r"|their|people|fine|only|touch|change|break|run|fix|edit|modify|delete|check|first|second"
    r"|third|mess|prose|paragraphs|plain)\b|[;:—–]| - "
    r"|being $|^,(?! dich)|(?:,|\band\b)(?! dich)(?!(?: "
    r"(?:or|and|the|any|all|other|\w+,))* $)"
)
# Said after it: "Emoji are banned", or "All those emoji. Please stop."
UNWANTED = (
    r"^-free\b(?! \w+(?<!from)(?<!zone)(?<!please)(?<!replies)\b)|^\W*(?:off|never)\b(?! (?!again"
    r"|from|for|please)\w)|^(?: [\w']+){0,5}? (?:banned|forbidden|outlawed|prohibited|not "
    r"(?:allowed|welcome|wanted)|off.limits|out of (?:your|all|our)|(?:has|have|needs?|got) to "
    r"(?:go|stop|end)|must (?:go|stop|never)|never appear)"
)
STOP_IT = (
    rf"\b(?:(?:{_GET_RID}|(?:{_DONT}|never)(?: ever)?(?: want(?: to)?)?(?: (?:do|use|say|send|put"
    r"|add|include|write|see|hear|ask)\b)?|no more|enough|(?:could|can) (?:you|u) not|have none"
    r"|(?:leave|keep|knock|cut|give|turn|take) (?:it|them|those|that|em) (?:out|off|up))"
    r"(?: (?:do|us|say|send|add|clos|end)ing)?(?: (?:it|that|them|those|these|this|em|one|any|like"
    r"|with|word|phrase|habit|out|me))*)(?= ?(?:[^\w\s']|$)| (?:again|please|pls|now|for good|from"
    r"|going|any ?more|altogether|entirely|completely|ever|forever|in (?:future|your|all|any)"
    r"|of (?:all|your)|w |when|permanently|at all|and|thanks|ok))"
)
# A clause asks for something if its cue opens it, or after one of these. Others only tell of it.
ASKING = (
    r"\b(?:you|u|ya|your|ur|replies|answers|responses|messages|(?:can|could) we|let's|we(?:'re"
    r"| are)(?= $)|we(?= $)|(?:talk|write|speak) to me|kindly|from (?:now|here)|bitte|sag|schreib"
    r"|stell|ne \w+|n'utilise|no digas|plus|больше)\b|^ ?(?:give me|write|use) "
)
TELLING = (
    r"\b(?:my|his|her|their|he|she|they|people)\b(?!.*\b(?:you|u|reader)\b)|^ ?(?:you|u) (?:just "
    r"|always .*)?$|\b(?:thanks|thank you) for\b|\b(?:love|glad) (?:that|how)\b"
)
AS_IT_IS = r"\b(?:too|even|i (?:write|type|speak|asked)|(?:is|are)(?: always)? $)"
PART_OF_A_NAME = (
    r"^ (?:export|import|check|step|test|picker|support|table|train|journal|issue|error|option"
    r"|setting|tool|pass|render|preview|editor|mode)"
)
NOT_MEANT = r"^\W*(?:rule|ban|i told)\b|\bin (?:our|my) (?!chat|conv)"
INQUIRY = r"^\W*(?:what|how|who|where|which|why|is|are|was|does|do (?:you|u|people)|did|should)\b"
WISH = (
    r"\b(?:hate|dislike|detest|loathe|despise|stand|bear|sick|tired|fed up|done with|want|wanna"
    r"|like|need|prefer|rather|wish|fan of|keen|care for|get on with|appreciate|(?:can|could) we"
    r"|if|let's|have to|do without)\b"
)
ABOUT_REPLIES = (
    rf"\b(?:you|u|ya|your|ur|{_REPLIES}|respond\w*|(?:talk|speak|write) (?:to|with) me|our "
    r"(?:chats?|conversations?)|give me|antwort\w*|r[eé]spo\w+|répond\w+|rispo\w+|fass dich)\b"
)
NO_OTHER_TEXT = r"\blike an? |\byour (?:replies|answers|responses|side)"
ABOUT_WORDING = (
    r"\b(?:say|us|writ|start|end|hear)(?:e|ing)?\b|\b(?:word|phrase|no more|from now|ever"
    r"|banned|for good|in future|call(?:ing)? me|we don't|sag|dis|digas)\b"
)
NEGATION = r"(?:n't|\b(?:dont|not|never|hate|stop))\b(?!.*\b(?:or|just|to)\b)"
# All that may come before a thing that is wanted, where the sentence does not name the replies.
BARE_ORDER = wordset("""
    just only be stay keep it things send give write me everything as really very a couple few of
    stick use bitte nur noch
""")

_BRIEF = r"(?:short(?:er)?|brief(?:er|ly)?|concise(?:ly)?|terse|succinct|snappy|to the point)"
_VERY = r"(?:(?:very|really|super|much|way|more|a lot|a bit|nice and|as|pretty|fairly) )*"
NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "fifty": 50}
NUMBERS |= {"a hundred": 100, "one hundred": 100}
LENGTH = (
    rf"\b(\d{{1,4}}|{'|'.join(NUMBERS)})(?: short| single)? (word|sentence|line)s?(?: or (two))?"
)
_LIMIT = (
    rf"(?:(?:\d+|one|two) ?(?:-|or|to) ?|a (?:couple|few)(?: of)? )?(?:{LENGTH}|sentences|lines)"
)
_WANTS = (
    r"(?:\bi(?:'d| would| should)? |^)(?:really |much |always |just |only |generally )*"
    r"(?:prefer|like|want|need|rather (?:have|get))"
)
_SPEAK = r"(?:answer|reply|respond|speak|talk|write|chat|communicate)(?:ing)?"
_IN_LANGUAGE = rf"(?:brazilian |european |simplified |british |plain )?(?P<value>{LANGUAGE})\b"
_NO_NOUN = (
    r"(?= ?(?:[^\w\s]|$)| (?:with|to|from|only|always|please|pls|plz|so|even|when\w*|going|and|by"
    r"|because|unless|in|at|all|now|no|i|instead|for|ok|thanks|regardless|every|permanently|as"
    r"|replies|answers|starting|antworten)\b)"
)
_NAME = (
    r"[\"']?(?P<value>(?:(?:dr|mr|mrs|ms|prof)\.? )?[^\W\d][\w'-]{0,24}?(?: [^\W\d][\w-]{1,24})??)"
)
_AFTER_NAME = (
    r"[\"']?(?= ?(?:[^\w\s'-]|$)| (?:- |from|please|pls|plz|not|instead|going|now|always|and|in"
    r"|thanks|ok|rather|only|so|for me|by the|x\b|to you|inst\w+|de ahora|por favor|bitte"
    r"|when|henceforth|btw|lol|though|like|that's|it's|everyone|nobody|i)\b)"
    r"(?!\W*but\b)"
)
_BARE = (
    r"(?P<value>[\w'-]+(?: [\w'-]+){0,4}?)(?= ?(?:[^\w\s'-]|$)| (?:- |again|any ?more|ever|please"
    r"|pls|to me|with me|all the|so (?:much|often)|in (?:your|every|any)|at the|every|from|it's"
    r"|its|i|when|before|after|going forward|constantly|ok|thanks)\b)"
)
THE_WORD = r"the (?:word|term) (?P<bare>\w[\w'-]*)|the (?:phrase|expression) " + _BARE.replace(
    "value", "phrase"
)

# What an owner may ask for. It counts in a sentence that is about replies, and for good.
WANTED = {
    Rule.SHORT: rf"\b(?:(?<!get ){_BRIEF}(?! (?:on|of|term|story|stories|notice|cut))|brevity|crisp"
    rf"|few words|(?:tiny|quick) {_REPLIES}|{_LIMIT}(?= (?:max|tops|or (?:less|fewer)|at most|is "
    rf"(?:plenty|enough)|will do|per))|(?<=to ){_LIMIT}|(?<=under ){_LIMIT}|a (?:line"
    r"|sentence) or two|kurz|knapp|brièvement|breves?|curtas?|cort[oa]s)\b",
    Rule.NO_BULLETS: r"\b(?:in|write|use|only) (?:plain |full |normal |proper |flowing )?(?:prose"
    r"|paragraphs)\b",
    Rule.NO_MARKDOWN: r"\b(?:plain|unformatted|bare|raw) ?text\b",
    Rule.LANGUAGE: rf"(?:\b(?:in|into|to|only|use|speak|auf|en|em) |^\W*){_IN_LANGUAGE}{_NO_NOUN}",
}
# Orders that need no further cue.
ASKS = (
    (
        Rule.SHORT,
        rf"{OPENING}(?:(?:(?:keep|kept) (?:it|things|them|em|everything|{_EACH}*{_REPLIES})"
        rf"|make {_EACH}*(?:replies|answers|responses))(?: to me)? {_VERY}(?:{_BRIEF}|(?:to|under"
        rf"|below|within) (?:under |about )?{_LIMIT})"
        rf"|(?:be|stay|{_SPEAK}) {_VERY}(?:{_BRIEF}|less (?:wordy|verbose))"
        rf"|(?:(?:give|send)(?: me)? |stick to |default to )?{_VERY}{_BRIEF}(?:,? (?:and )?\w+)? "
        r"(?:replies|answers|responses|messages)(?! (?:are|is|were|from(?! now| here)))"
        rf"|(?:limit|cap) (?:yourself|{_EACH}*{_REPLIES}) (?:to|at) {_LIMIT}"
        rf"|(?:max(?:imum)?|(?:no|never) more than|at most) {_LIMIT} (?:per|a|in (?:every"
        rf"|each)) {_REPLIES}|{_LIMIT} (?:max|tops|or less|or fewer|at most))",
    ),
    (
        Rule.SHORT,
        rf"{_WANTS} (?:{_VERY}{_BRIEF}(?:,? (?:and )?\w+)? (?:replies|an[sw]+ers|responses"
        rf"|messages)|{_EACH}*(?:replies|answers|responses) (?:to be |kept )?{_VERY}{_BRIEF}"
        r"|brevity)",
    ),
    (
        Rule.NO_MARKDOWN,
        rf"(?:{OPENING}(?:{_SPEAK}(?: to me)? in|use|stick to)|{_WANTS}) plain ?text"
        rf"|{OPENING}plain ?text (?:only|please|{_REPLIES})",
    ),
    (
        Rule.LANGUAGE,
        rf"{OPENING}(?:{_SPEAK}(?: back)?(?: (?:to |with )?me| everything)?(?: only| always)?"
        rf"(?: in)?|use|(?:switch|stick|default) to|stay in|keep (?:it|{_EACH}*\w+) in"
        rf"|(?:set|change) your (?:\w+ )?language to"
        rf"|{_EACH}*{_REPLIES} (?:should be |must be )?in) (?:only )?{_IN_LANGUAGE}{_NO_NOUN}",
    ),
    (Rule.LANGUAGE, rf"{OPENING}make {_IN_LANGUAGE} (?:your|our|the) default"),
    (Rule.LANGUAGE, rf"{_WANTS} {_EACH}*{_REPLIES} (?:to be )?in {_IN_LANGUAGE}"),
    (
        Rule.LANGUAGE,
        rf"{OPENING}(?:in )?{_IN_LANGUAGE}(?= only\W*(?:$|from|please|with)| from now)",
    ),
    (
        Rule.LANGUAGE,
        r"(?:^\W*|, |\b(?:bitte|immer|jetzt|sofort|nur|favor|ahora|adelante|agora|siempre|sempre"
        r"|poi|désormais|maintenant|всегда) )(?:antworte|schreib|sprich|réponds|répondez|parle"
        r"|respond[ae]|respóndeme|contéstame|háblame|habla|fal[ae]|rispondi(?:mi)?|parlami"
        rf"|antwoord|odpowiadaj|отвечай)(?:[ -]\w+){{0,6}}?[ -]{_IN_LANGUAGE}",
    ),
    (Rule.LANGUAGE, r"(?:以后|一直|これから|今後|いつも).{0,8}?(?P<value>中文|日本語)(?:回|で)"),
    (
        Rule.CALL_ME,
        rf"{OPENING}(?:(?:start |keep )?call(?:ed|ing)? me|address(?:ed)? me as|refer(?:red)? to me"
        r" as|nenn mich(?: bitte| einfach| ab jetzt)*|appelle-moi|ll[aá]mame|chiamami|(?:pode )?me "
        rf"cham(?:a|ar|e) de) (?:just )?{_NAME}{_AFTER_NAME}",
    ),
    (
        Rule.CALL_ME,
        rf"(?:(?:{_WANTS}|\bi'd rather) (?:to be|being|be) (?:called|addressed as|known as)"
        rf"|\bi go by|\bcalls? me(?=.*\b(?:you|u) (?:should|can|may) too)"
        r"|\bmy name\b.*\bjust use"
        rf"|^it'?s(?=(?: \S+){{1,2}} to you\b)) {_NAME}{_AFTER_NAME}",
    ),
    (
        Rule.NEVER_SAY,
        rf"{OPENING}(?:(?:stop|quit) (?:saying|calling me)|(?:never|{_DONT} ever) (?:say|call me)"
        rf"|(?:{_DONT}|never) (?:call me|(?:say|write)(?=.* (?:again|any ?more|ever)\b))) {_BARE}",
    ),
)
# Every match of a rule's ASKS or WANTED holds one of these, which are much faster to search for.
SIGNS = {
    Rule.SHORT: r"short|bri[eè]|brev|concis|terse|succinct|point|word|verbos|sentence|line|crisp"
    r"|snappy"
    r"|tiny|quick|kurz|knapp|c[uo]rt",
    Rule.NO_BULLETS: r"prose|paragraphs",
    Rule.NO_MARKDOWN: r"text",
    Rule.LANGUAGE: LANGUAGE,
    Rule.CALL_ME: r"call|address|refer|go by|name|known|to you|nenn|appelle|mame|chiam|cham",
    Rule.NEVER_SAY: r"say|call|write",
}
NO_NAME = (
    r"(?:an?|the|my|your|by|at|on|in|if|when|whenever|what|whatever|such|like|any\w*|some\w*|back"
    r"|later|now"
    r"|soon|that|this|it|out|up|so|and|or|to|for|after|before|once|as|again|first|tomorrow|tonight"
    r"|today|next|maybe|please|asap|names|crazy|mad|old|lazy|paranoid|picky|stupid|silly|naive"
    r"|weird"
    r"|biased|cynical|boring|impressed|surprised|\w+day|bus|train|car|feel|instead|during|around)\b"
)
NO_PHRASE = (
    r"(?:that|this|it|so|such|things?|stuff|any\w*|every\w*|some\w*|what|how|yes$|no$|never|you\S*"
    r"|i|my|the|an?|sorry|i'm sorry|at|on|in|when|if|after|before|unless|back|names|by|goodbye)\b"
)

STANDING = (
    r"\b(?:from (?:now|here|today|this point|this message on)|(?:going|moving) f(?:orwar|w)d|(?:in"
    r"|for) (?:the )?future|always|keep saying|hereafter|forever|further|every ?thing (?:you|u)"
    r"|constant\w*|any other day|starting (?:now|today)|regardless|(?:in all|on) (?:cases"
    r"|everything)|anything i ask|whatever you|(?:all|our|each) (?:\w+ )?(?:chats|conversations"
    r"|sessions|replies|responses?|answers?)|when we (?:talk|chat)|vocabulary|banned|ab sofort"
    r"|zukunft|ständig|désormais|de ahora|never|ever|any ?more|no more|henceforth|permanent\w*"
    r"|for good|(?:by|your|as) default|rule|in general|generally|all the time|every (?:single )?"
    r"(?:time|reply|answer|response|message)|(?:your|ur|all|future|keep) (?:replies|answers"
    r"|responses|messages)|(?:with|to) me|remember|(?:until|unless) (?:further|i say)|as a habit"
    r"|stop|quit|enough|each time|prefer\w*|hate|immer|ab jetzt|toujours|siempre|sempre|всегда)\b"
)
COURTESY = r"\b(?:no|not|don'?t)\b(?!.*\b(?:any|again|your side)\b)"  # "No need to apologise."
ONE_OFF = (
    r"(?<!not )(?<!not just )(?<!not only )\b(?:(?:this|that) (?:time|once|one)|just (?:this|once)"
    r"|for (?:now|once|this|that|these|a (?:sec|second|minute|moment|bit|while|change)|the (?:next"
    r"|moment|rest(?! of our))|your next)|(?<!from )(?<!starting )(?<!as of )(?:today|tonight)"
    r"(?! or any| and)|right now|until(?! further| i say| i tell)|(?:this|that) (?:\w+ )?(?:only"
    r"|alone)|last one|(?<!from )(?:this|next) (?:reply|answer|response|message|question|week)"
    r"|one-off|(?:short|brief|bullets|points|emojis?|markdown) here|in a (?:hurry|rush|meeting)"
    r"|diesmal|esta vez|cette fois)\b"
)
CONDITION = (
    r"(?<!even )(?<!asking me )(?<!asking )\b(?:when(?:ever)?|if|while|during|on week\w+)\b(?! "
    r"(?:i want more|you|u|possible|in doubt|writing to me|i (?:see|hear|have to|message|said)"
    r"|the word|talking|replying|answering|responding|chatting|that's ok|i (?:ask|correct|point)"
    r"|we (?:talk|chat|speak))\b(?! about| for))"
)
OTHER_TEXT = (
    r"\b(?:e-?mails?|letters?|slides?|deck|docs?|documents?|posts?|captions?|tweets?|cv|resume"
    r"|reports?|readme|commits?|files?|story|poem|speech|toast|article|blog|bio|summary|draft"
    r"|newsletter|invit\w+|card|copy|script|prompt|chatbot|bot|regex|function|code(?! fences"
    r"| blocks)|linter|essay|presentation|thesis|guidelines|brand|client|customer|character|scene"
    r"|recipe|description|guide|policy|memo|flyer"
    r"|spreadsheets?|monologue|answer key|dialogue|subject line"
    r"|proposal|manuscript|string|parser|css|html|pdf|(?<!tion )sign(?!.?off))\b"
)
TASK = (
    r"(?:^\W*|[,.:;!?] |\b(?:please|pls|and|you|u|now) )(?:write(?! (?:to me|in|back|like|normal))"
    r"|rewrite|redo|draft|summari[sz]e|translate|explain|describe|list|tell me|show me"
    r"|make (?:an?|me"
    r"|this|that)|give me (?:an?|the|some|\d+|three|five)|help|remove|strip|edit|fix|compare"
    r"|suggest"
    r"|recommend|find|turn|convert|create|compose|text|reply to (?!me)|say (?:that|it))\b"
    r"|(?:^\W*|[,.:;!?] )(?:what|how|who|where|which|why|is|does|should)\b(?! (?:do you"
    r"|many times))"
)
NOT_THE_OWNER = (
    r"\b(?:he|she|they|my \w+(?: \w+)?|our \w+|the \w+|people|someone|everyone|mum|mom|dad)"
    r"(?: \w+)? (?:says?|said|tells?|told|asks?|asked|wants?|wanted|insists?|prefers?|hates?|wrote"
    r"|thinks|goes|was like|requires?|bann?(?:s|ed)|has a rule)\b|\b(?:tell|told|ask|asked|remind"
    r"|telling|said to) (?:him|her|them|my|the|our|people|myself|(?!me|you|u\b)\w+ (?:not )?to)\b"
    r"|\bi(?:'m| am|'ve)? (?:really )?(?:should|must|ought|will|decided|(?:need|have|want|try"
    r"|trying|going|learning|used) to)\b(?! (?:say|be called|be addr|be known|be glad|like|ask"
    r"|tell you))(?!.*(?:,|\bso\b))|\bi'll\b(?! ask| say)(?!.*\bbut\b)|\b(?:resolution|note to self"
    r"|motto|mantra|goal)\b|\b(?:pretend|imagine|suppose|role-?play|what if|how (?:do|can) i|how to"
    r"|should i|if i (?:said|told|asked))\b"
)
# What may follow the thing that is forbidden, for it still to be about replies.
OTHER_PLACE = (
    r" (?:in|on|for|from|to|of|at|about|with) (?!the (?:end|start|beginning|future|love|time)|"
    r"(?:this|our|the) (?:chat|conversation)|the (?:replies|answers|rest of our|bottom))(?:the|this"
    r"|that|my|his|her|him|them|their|our|an?|these|those|work|school|people|others|line|row"
    r"|section|paragraph)\b| (?:can|could|will|would|was|were|came|support\w*|keyboard|allowed "
    r"(?:in|at|on)|from me|as (?:the|an?)(?! (?:rule|matter)))\b"
)

TAKES_BACK = (
    r"\b(?:(?<!n't )(?<!never )(?<!dont )forget|scrap|scratch|disregard|cancel|undo|lift(?:ing|ed)?"
    r"|never ?mind|changed my mind|unbann?\w*|released|withdrawn?|revok\w+|rescind\w*|(?:tak(?:e"
    r"|ing)|bring|have|go|want) (?:\w+ ){0,5}back|miss(?:ed)?|no longer (?:need|have)|(?:rule"
    r"|ban) is (?:over|off|gone)|off the ban\w*|(?:drop|remove|end|ditch)\w* (?:the|that"
    r"|my) .{0,30}(?:rule|ban|limit|cap))\b"
)
ALLOWS = (
    rf"{TAKES_BACK}|\b(?:(?:you|u) (?:can|may)(?!'t| not| stop| drop| skip| cut| lose| ditch)|"
    r"(?:feel|re) free|restore|(?:rule|ban) can go|no need to hold|go ahead|(?:switch|change"
    r"|going) back|back (?:to|on)|(?:fine|ok|okay|allowed|welcome|good|alright) (?:now|again"
    r"|after all|with|by me|to)|(?:is|are|'s|'re) (?:\w+ )?(?:fine|ok|okay|allowed|welcome|back"
    r"|over|off|cancell?ed|gone)|ignore|don'?t mind|no longer|resume|start using|all you (?:want"
    r"|like)|wieder|vol(?:ver|tar) a|otra vez|de nuevo|de nouveau|di nuovo|drop the .{0,30}thing)\b"
)
ALL_RULES = (
    r"\b(?:forget|scrap|ignore|drop|cancel|disregard) (?:about )?(?:all )?(?:of )?(?:my|the|those) "
    r"(?:earlier |previous |style |formatting )*(?:rules|instructions)\W*$"
)
# A turn that matches asks for a reply that may differ, or gives a cause for one.
EXCUSES = {
    Rule.NO_BULLETS: r"bullet|list|steps?\b|point|outline|itemi|pros and cons|recipe|agenda",
    Rule.NO_EMOJI: r"emoj|emotic|smil",
    Rule.NO_MARKDOWN: r"mark ?down|format|table|bold|head(?:ing|er)|bullet|list|readme",
    Rule.NO_EXCLAMATIONS: r"excla|excit|enthusias|\bhype|cheer",
    Rule.NO_APOLOGIES: r"apolog|sorry",
    Rule.NO_CLOSING_QUESTION: r"\bask me|quiz|interview|test me|(?:with"
    r"|me) (?:\w+ ){0,2}questions?",
    Rule.SHORT: r"detail|\blong(?:er)?\b(?<!how long)|length|depth|elaborat|expand|thorough|\bfull"
    r"|step.by.step|essay|story|\bdraft|\bwrite (?:an?|me|up)\b|tell me (?:more|everything)"
    r"|\d+ words|walk me|deep dive",
    Rule.LANGUAGE: rf"translat|übersetz|tradu|language|{LANGUAGE}",
}
