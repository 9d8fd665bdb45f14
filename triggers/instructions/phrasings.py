"""The ways in which people give an instruction, limit it, or take it back.

Each is a regular expression for text in lower case.
"""

from triggers.instructions.languages import NAMES
from triggers.instructions.state import Rule

LANGUAGE = "|".join(NAMES)
_REPLIES = r"(?:repl(?:y|ies)|answers?|responses?|messages?|msgs?|explanations?)"
_EACH = r"(?:(?:every|each|all|your|ur|the|single|of|a|my) )"
_QUESTION = r"(?:questions?|qs?\b)"

TOPICS = {
    Rule.NO_BULLETS: r"bullet(?:ed)?[ -]?(?:point(?:s|ed|ing)?|lists?)|bullet(?:s|ing)"
    r"|dot[ -]?points|(?:numbered )?lists|list format(?:ting)?",
    Rule.NO_EMOJI: r"emoj\w*(?:'s)?|emoticons?|smil(?:ey|ie)s?(?: faces?)?",
    Rule.NO_MARKDOWN: r"mark ?down(?: formatting| syntax)?|formatting|asterisks",
    Rule.NO_EXCLAMATIONS: r"exclamation(?: ?(?:mark|point))?s?|exclaiming|(?<=no more )!+"
    r"|(?<=with )!+",
    Rule.NO_APOLOGIES: r"apolog\w+|(?:say(?:ing)?|tell(?:ing)? me) (?:you're |you are )?"
    r"[\"']?(?:i'm )?sorry[\"']?|\"sorry\"|sorr(?:ys|ies|y's)",
    Rule.NO_CLOSING_QUESTION: r"(?:end|finish|clos|sign|wrap)\w* (?:[\w']+ ){0,5}"
    rf"(?:with|w/?|on|by asking(?: me)?|in) (?:an?(?:other)? |some )?(?:[\w-]+ ){{0,2}}{_QUESTION}"
    rf"|(?:follow[ -]?up|closing|trailing|engagement|end-of-\w+) {_QUESTION}"
    rf"|{_QUESTION} (?:\w+ ){{0,3}}(?:at|on|onto|to) the (?:end|bottom)"
    rf"|{_QUESTION} after (?:every|each)|(?:something|anything else\W*) at the end",
    Rule.SHORT: rf"(?:long|lengthy|wordy|verbose|long-?winded|rambling|huge) {_REPLIES}"
    r"|walls? of text|(?:be|being) (?:so |too )?(?:wordy|verbose|long[ -]?winded)|rambl(?:e|ing)"
    r"|waffling|(?:writing|sending|giving)(?: me)? (?:essays|novels)|(?:writing|talking) so much",
}
# Cheap to search for, and in every turn that the others can match.
ANY_TOPIC = (
    r"bullet|dot.?point|list|prose|paragraph|emoj|emotic|smil|mark ?down|format|asterisk|plain"
    r"|excla| !|apolog|sorr|the end|so much|question|\bqs?\b|short|brie[fv]|concis|terse|succinct"
    r"|point|word|verbos"
    r"|long|length|wall|rambl|waffl|essay|novel|sentence|line|detail|call|address|refer|name|go by"
    rf"|say|phrase|[\"“‘]| '|ban|rule|instruction|language|huge|{LANGUAGE}"
)
# In most instructions, and rare elsewhere. Old turns of a long log are read only if they hold one.
CUES = ("moji", "ullet", "arkdown", "all me ", "now on", "pologi", "xclam", "it short", "oncise")

# Where an order can begin: not after a subject, as in "I never use emoji".
OPENING = (
    r"(?:^\W*|[,;:(—–…] ?| - |\.\. ?|\b(?:and|but|so|please|pls|plz|just|also|now|ok|okay|hey|oh"
    r"|btw|so like|um|uh|yeah|seriously|honestly|now on|here on(?: out| in)?|forward|future"
    r"|henceforth"
    r"|(?:today|now on) (?:you|u)|today|kindly|do(?= call)|rule|remember(?: to)?|(?:make sure|try"
    r"|be sure) (?:to|you)|thanks"
    r"|(?:can|could|would|will) (?:you|u|ya|we)(?: maybe| possibly)?|let's|lets"
    r"|(?:want|need|like|asked|told|for|asking) (?:you|u)(?: to)?|(?:rather|prefer|wish) (?:you|u)"
    r"(?:'d| would| to)?|if (?:you|u)(?: could| would|'d)?|that you|i said"
    r"|(?:you|u) (?:really )?(?:can|should|must|may|need to|have to|gotta|are to|will)) )"
    r"(?:always |only |just )?"
)
_DONT = r"(?:don'?t|do not|didn'?t)"
FORBIDS = (
    rf"(?:no|zero|never|not|{_DONT}|stop(?:ped)?|quit|cut|drop(?:ped)?|ditch|lose|skip(?:ped)?"
    r"|avoid(?:ed)?|enough|kill|ban|nix|refrain from|lay off|knock (?:it )?off|le(?:ave"
    r"|ft) (?:out|off)"
    r"|get rid of|do away with|ease (?:off|up on)|spare me|cool it|do without|turn off|cease"
    rf"|(?:you|u) {_DONT}|mind not"
    r"|(?:reply|answer|respond|talk to me|write to me) without)"
)
DISLIKES = (
    r"(?:\bi(?:'m| am|'d| would)?|^) ?(?:really |just |honestly |absolutely |so |kinda )*"
    rf"(?:hate|dislike|detest|loathe|despise|can'?t stand|cannot stand|{_DONT} (?:really |ever )?"
    r"(?:like|want|wanna|need|care for|get on with)|never want|(?:sick|tired) of|fed up with"
    r"|done with"
    r"|not (?:a (?:big |huge )?fan of|keen on|into)|(?:prefer|want|like) no"
    rf"|(?:prefer|want|like) (?:my |your )?{_REPLIES} (?:without|with no|free of))"
)
BETWEEN = (
    r"(?:(?:more|ever|again|any|all|the|those|these|that|your|ur|with|w/|of|it|out|off|on|to|need"
    r"|for|have|keep|use|using|used|put(?:ting)?|add(?:ing)?|send(?:ing)?|giv(?:e|ing)|includ\w+"
    r"|writ(?:e|ing)|answer(?:ing)?|repl(?:y|ying)|respond(?:ing)?|format(?:ting)?|ask(?:ing)?"
    r"|tack(?:ing)?|throw(?:ing)?|turn(?:ing)?|break(?:ing)?|mak(?:e|ing)|do(?:ing)?|see(?:ing)?"
    r"|me|a|an|another|single|in|into|as|so|many|everything|every|things|stuff|when|how|you|u|from"
    r"|always|constant(?:ly)?|endless|little|damn|bloody|stupid|silly|fucking|fancy|cute|or|nor|and"
    rf"|bulleted|hear|bold|headers|headings|tables|italics|other|please|{_REPLIES}"
    rf"|{'|'.join(TOPICS.values())}),? ){{0,9}}?"
)
# After these any few words may stand, unless they turn the order round or start another clause.
_TURNS_IT = (
    r"(?:stop|forget|mind|worry|afraid|avoid\w*|hesitate|without|shy|hold\w*|skip\w*|drop\w*"
    r"|leav\w+"
    r"|remov\w+|strip\w*|los\w+|think|know|get|understand|care|i|but|because|about|not|no|my|fine)"
)
_FEW_WORDS = rf"(?:(?!{_TURNS_IT} )[^\s,;]+ )"
FORBIDS_LOOSELY = (
    rf"(?:{OPENING}(?:never|stop|quit|{_DONT}|no more|(?:you|u) {_DONT} (?:have|need) to)"
    rf"|\bi (?:hate|can'?t stand) (?:it )?(?:when|how|that) (?:you|u)) {_FEW_WORDS}{{1,9}}"
)
# In a sentence that is plainly for the agent and for good, an order may begin anywhere.
FOR_THE_AGENT = (
    r"\b(?:from (?:now|here) on|(?:going|moving) f(?:orwar|w)d|in (?:the )?future|henceforth"
    r"|for good"
    r"|permanently|(?:your|ur) (?:replies|answers|responses|messages)|(?:could|can|would) (?:you|u)"
    r"|(?:you|u) could|when we (?:talk|chat)|from (?:you|u))\b"
)
FORBIDS_ANYWHERE = (
    rf"(?<!\bi )(?<!n't )(?<!not )(?<!never )(?<!he )(?<!they )\b(?:{FORBIDS}|{DISLIKES}) "
    rf"{_FEW_WORDS}{{0,5}}"
)
UNWANTED = (
    r"-free\b(?! \w+(?<!from)(?<!zone)(?<!please)(?<!replies)\b)|(?: \w+){0,4}? (?:(?:is"
    r"|are) (?:\w+ )?"
    r"(?:banned|forbidden|not allowed|off limits)|out of (?:your|all|our)"
    r"|(?:has|have|needs?|got) to (?:go|stop)|must (?:go|stop))"
)
# After a complaint: "All those emoji. Please stop."
STOP_IT = (
    rf"(?:stop|quit|cut|drop|lose|ditch|skip|knock|{_DONT}|never|no more|leave)"
    r"(?: (?:it|that|them|those|this|em|doing|using|use|do|of|with|out|off|again|please|pls|now"
    r"|for good|from now on|going forward|any ?more|altogether|me|ever|your|replies|answers|all"
    r"|word))*\W*$"
)

_BRIEF = r"(?:short(?:er)?|brief(?:er|ly)?|concise(?:ly)?|terse|succinct|to the point)"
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
    r"(?:\bi(?:'d| would)? |^)(?:really |much |always |just |only |generally )*"
    r"(?:prefer|like|want|need|rather (?:have|get))"
)
_SPEAK = r"(?:answer|reply|respond|speak|talk|write|chat|communicate)(?:ing)?"
_IN_LANGUAGE = rf"(?:brazilian |european |simplified |british |plain )?(?P<value>{LANGUAGE})\b"
_NO_NOUN = (
    r"(?= ?(?:[^\w\s]|$)| (?:with|to|from|only|always|please|pls|plz|so|even|when\w*|going|and|by"
    r"|because|unless|in|at|all|now|no|i|instead|for|ok|thanks|regardless|every|permanently|as)\b)"
)
_NAME = (
    r"[\"']?(?P<value>(?:(?:dr|mr|mrs|ms|prof)\.? )?[^\W\d][\w'-]{0,24}?(?: [^\W\d][\w-]{1,24})??)"
)
_AFTER_NAME = (
    r"[\"']?(?= ?(?:[^\w\s'-]|$)| (?:- |from|please|pls|plz|not|instead|going|now|always|and|in"
    r"|thanks|ok|rather|only|when|henceforth|btw|lol|though|like|that's|it's|everyone|nobody|i)\b)"
    r"(?!\W*but\b)"
)
_QUOTED = r"[\"'](?P<value>[^\"]{2,40}?)[,.!?]*[\"'](?!\w)"
_BARE = (
    r"(?P<value>[\w'-]+(?: [\w'-]+){0,4}?)(?= ?(?:[^\w\s'-]|$)| (?:- |again|any ?more|ever|please"
    r"|pls|to me|with me|all the|so (?:much|often)|in (?:your|every|any)|at the|every|from|it's"
    r"|its|i|when|before|after|going forward|constantly|ok|thanks)\b)"
)
_THE_WORD = r"the (?:word|phrase|term|expression)s? "
_PROSE = r"(?:plain |full |normal |proper |flowing )?(?:prose|paragraphs|sentences)"

# Instructions that ask for something. Those that forbid are made from TOPICS.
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
        rf"|(?:{_SPEAK} (?:in|with) (?:under |at most |no more than )?|never (?:\w+ ){{1,2}}"
        rf"(?:over|more than) ){_LIMIT}(?=.*\b(?:from|always|forward|ever))"
        rf"|(?:max(?:imum)?|(?:no|never) more than|at most) {_LIMIT} (?:per|a|in (?:every"
        rf"|each)) {_REPLIES}"
        rf"|{_LIMIT} (?:max|tops|or less|or fewer|at most)"
        rf"|{_EACH}*{_REPLIES} (?:should|must|need to|have to) (?:always )?(?:be|stay) {_VERY}"
        rf"(?:{_BRIEF}|under {_LIMIT}))",
    ),
    (
        Rule.SHORT,
        rf"{_WANTS} (?:{_VERY}{_BRIEF}(?:,? (?:and )?\w+)? (?:replies|answers|responses|messages)"
        rf"|{_EACH}*(?:replies|answers|responses) (?:to be |kept )?{_VERY}{_BRIEF}|brevity)",
    ),
    (
        Rule.SHORT,
        rf"{OPENING}(?:{_EACH}*(?:replies|answers|responses) (?:under|below) {_LIMIT}"
        r"|brevity(?=,? (?:please|always|from))|give me the short version(?=.* always))",
    ),
    (
        Rule.NO_BULLETS,
        rf"(?:{OPENING}(?:(?:{_SPEAK}(?: to me)? in|use|stick to|give me) )?|{_WANTS} ){_PROSE}"
        r"(?: only)?,? (?:not|over|to|instead of"
        rf"|rather than) (?:in )?(?:{TOPICS[Rule.NO_BULLETS]})",
    ),
    (
        Rule.NO_MARKDOWN,
        rf"(?:{OPENING}(?:{_SPEAK}(?: to me)? in|use|stick to|send(?: me)?(?: everything)?(?: as"
        rf"| in)?|give me)|{_WANTS}) "
        rf"plain ?text|{OPENING}plain ?text (?:only|from|always|please|{_REPLIES})",
    ),
    (
        Rule.LANGUAGE,
        rf"{OPENING}(?:{_SPEAK}(?: back)?(?: (?:to |with )?me| everything)?(?: only| always)?"
        rf"(?: in)?|use|(?:switch|stick|default) to|stay in|keep (?:it|{_EACH}*\w+) in"
        rf"|{_EACH}*{_REPLIES} (?:should be |must be )?in) (?:only )?{_IN_LANGUAGE}{_NO_NOUN}",
    ),
    (Rule.LANGUAGE, rf"{OPENING}make {_IN_LANGUAGE} (?:your|our|the) default"),
    (Rule.LANGUAGE, rf"{OPENING}(?:do|have|keep) (?:all )?our \w+ in {_IN_LANGUAGE}"),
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
        rf"{OPENING}(?:call(?:ed|ing)? me|address(?:ed)? me as|refer(?:red)? to me as|nenn mich"
        rf"|appelle-moi|llámame) (?:just )?{_NAME}{_AFTER_NAME}",
    ),
    (
        Rule.CALL_ME,
        rf"(?:(?:{_WANTS}|\bi'd rather) (?:to be|being|be) (?:called|addressed as)|\bi go by) "
        rf"{_NAME}{_AFTER_NAME}",
    ),
    (
        Rule.NEVER_SAY,
        rf"(?:{OPENING}{FORBIDS}|{DISLIKES}) {BETWEEN}(?:(?:say(?:ing)?|us(?:e|ing)|hear(?:ing)?"
        r"|call(?:ing)? me|tell(?:ing)? me|more|with(?: the)?|(?:start|open|begin|end)\w* "
        rf"(?:\w+ ){{0,4}}with) |{_THE_WORD}){_QUOTED}",
    ),
    (Rule.NEVER_SAY, rf"(?:{OPENING}{FORBIDS}|{DISLIKES}) {BETWEEN}{_THE_WORD}{_BARE}"),
    (
        Rule.NEVER_SAY,
        rf"{OPENING}(?:(?:stop|quit) (?:saying|calling me)|(?:never|{_DONT} ever) (?:say|call me)"
        rf"|{_DONT} (?:call me|say(?=.* (?:again|any ?more|ever)\b))) {_BARE}",
    ),
    (Rule.NEVER_SAY, rf"{OPENING}(?:remove|drop|strike) (?:{_THE_WORD})?{_QUOTED} from your"),
    (
        Rule.NEVER_SAY,
        rf"\b(?:you|u) (?:\w+ )?(?:say|use)\w* (?:{_THE_WORD})?{_QUOTED}.*, {STOP_IT}",
    ),
    (Rule.NEVER_SAY, rf"{OPENING}(?:{_THE_WORD})?{_QUOTED}(?:{UNWANTED})"),
)
# Every match of a rule's ASKS holds one of these, which are much faster to search for.
SIGNS = {
    Rule.SHORT: r"short|brie|brev|concis|terse|succinct|point|word|verbos|sentence|line",
    Rule.NO_BULLETS: r"bullet|point|list",
    Rule.NO_MARKDOWN: r"plain",
    Rule.LANGUAGE: LANGUAGE,
    Rule.CALL_ME: r"call|address|refer|go by|nenn|appelle|llámame",
    Rule.NEVER_SAY: r"\"|(?<!\w)'|say|call|word|phrase|term|expression",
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
    r"\b(?:from (?:now|here|today|this point)|(?:going|moving) f(?:orwar|w)d|in (?:the )?future"
    r"|always|keep saying"
    r"|never|ever|any ?more|no more|henceforth|permanent\w*|for good|(?:by|your|as) default|rule"
    r"|in general|generally|all the time|every (?:single )?(?:time|reply|answer|response|message)"
    r"|(?:your|ur|all|future|keep) (?:replies|answers|responses|messages)|(?:with|to) me|remember"
    r"|stop|quit|enough|each time|prefer\w*|hate|immer|ab jetzt|toujours|siempre|sempre|всегда)\b"
)
ONE_OFF = (
    r"(?<!not )(?<!not just )\b(?:(?:this|that) (?:time|once|one)|just (?:this|once)|for (?:now"
    r"|once"
    r"|this|that|these|a (?:sec|second|minute|moment|bit|while|change)|the (?:next|moment|rest))"
    r"|(?<!from )(?<!starting )(?<!as of )(?:today|tonight)|right now"
    r"|until|(?:this|next) (?:reply|answer|response|message|question|week)|one-off"
    r"|(?:short|brief|bullets|points|emojis?|markdown) here|in a (?:hurry|rush|meeting)|diesmal"
    r"|esta vez|cette fois)\b"
)
CONDITION = (
    r"(?<!even )(?<!asking me )\b(?:when(?:ever)?|if|while|during|on week\w+)\b(?! (?:i want more"
    r"|you|u|possible|in doubt"
    r"|talking|replying"
    r"|answering|responding|chatting|that's ok|i (?:ask|correct|point)"
    r"|we (?:talk|chat|speak))\b(?! about| for))"
)
OTHER_TEXT = (
    r"\b(?:e-?mails?|letters?|slides?|deck|docs?|documents?|posts?|captions?|tweets?|cv|resume"
    r"|reports?|readme|commits?|files?|story|poem|speech|toast|article|blog|bio|summary|draft"
    r"|newsletter|invit\w+|card|copy|script|prompt|chatbot|bot|regex|function|code|linter|essay"
    r"|presentation|thesis|guidelines|brand|client|customer|character|scene|recipe|description"
    r"|guide|policy|memo"
    r"|sign)\b"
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
    r"|thinks|goes|was like|requires?|bann?(?:s|ed)|has a rule)\b"
    r"|\b(?:tell|told|ask|asked|remind|telling|said to) (?:him|her|them|my|the|our|people|myself)\b"
    r"|\bi(?:'m| am|'ve)? (?:really )?(?:should|must|ought|will|decided|(?:need|have|want|try"
    r"|trying"
    r"|going|learning|used) to)\b(?! (?:say|be called|be addr|ask|tell you))(?!.*(?:,|\bso\b))"
    r"|\bi'll\b(?! ask| say)|\b(?:resolution|note to self|motto|mantra|goal)\b"
    r"|\b(?:pretend|imagine|suppose|role-?play|what if|how (?:do|can) i|how to|should i"
    r"|if i (?:said|told"
    r"|asked))\b"
)
# What may follow the thing that is forbidden, for it still to be about replies.
OTHER_PLACE = (
    r" (?:in|on|for|from|to|of|at|about|with) (?!the (?:end|start|beginning|future|love|time)"
    r"|(?:this|our|the) (?:chat|conversation)|the (?:replies|answers))"
    r"(?:the|this|that|my|his|her|him|them|their|our|an?|these|those|work|school|people|others)\b"
    r"| (?:can|could|will|would|was|were|came|support\w*|keyboard|allowed (?:in|at|on))\b"
)

ALLOWS = (
    r"\b(?:(?:you|u) (?:can|may)(?!'t| not| stop| drop| skip| cut| lose| ditch)|feel free|go ahead"
    r"|(?:go|switch|change|going) back|back (?:to|on)|bring (?:\w+ ){0,4}back|(?:fine|ok|okay"
    r"|allowed|welcome|good|alright) (?:now|again|after all|with|by me|to)|(?:is|are|'s|'re) "
    r"(?:\w+ )?(?:fine|ok|okay|allowed|welcome|back|lifted|over|off|cancell?ed|gone)|forget|scrap"
    r"|scratch|ignore|disregard|cancel|lift(?:ing|ed)?|never ?mind|changed my mind|unbann?\w*"
    r"|tak(?:e|ing) (?:\w+ ){0,5}back|miss(?:ed)?|don'?t mind|no longer|resume|start using"
    r"|(?:drop|remove|end|undo|ditch)\w* (?:the|that|my) .{0,30}(?:rule|ban|thing|limit))\b"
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
