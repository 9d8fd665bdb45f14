"""Closed word classes. A language that is not listed is still split and compared, less well."""


def wordset(listed: str) -> frozenset[str]:
    return frozenset(listed.casefold().split())


FIRST_PERSON = wordset("""
    i i'm im i've ive i'd i'll my mine myself me we we're we've we'll our ours
    ich mein meine meinen meinem meiner mir mich wir unser unsere unseren
    je j'ai j'habite mon ma mes moi nous notre nos
    yo mi mis soy tengo estoy vivo nuestro nuestra nosotros
    eu meu minha meus minhas sou tenho estou moro nosso nossa
    io mio mia miei mie sono ho abito nostro nostra ik mijn wij onze jag mitt mina
    mój moja moje jestem mam benim saya aku tôi
    я мой моя моё мое мои мою моего моей меня мне мы наш наша нас мій мене
    أنا انا عندي لدي אני שלי मैं मेरा मेरी मेरे मुझे मैंने εγώ μου
    나는 내가 저는 제가 내 제 저희 우리 난
""")
# Scripts without spaces have no word to look up.
FIRST_PERSON_MARKS = ("我", "私", "僕", "俺", "うちの", "わたし", "ฉัน", "ผม")

SECOND_PERSON = wordset("""
    you you're you've you'll you'd your yours yourself ya u ur y'all
    du dein deine dich dir tu ton ta tes toi vous votre tus usted você voce tuo tua jij jouw
    ты вы твой твоя тебя тебе ваш вас
""")

ENGLISH_FUNCTION_WORDS = wordset("""
    i i'm i've my me we our you your
    a an the this that these those there here it its it's that's there's here's what's let's
    he she they him her hers his them their theirs us he's she's they're they've they'll
    is am are was were be been being do does did done doing have has had having
    will would shall should can could may might must not no nor never cannot
    don't dont doesn't doesnt didn't didnt isn't aren't wasn't weren't won't can't cant
    haven't hasn't hadn't wouldn't couldn't shouldn't
    and or but if so as than then because since while although though yet also too either
    of in on at to for from by with about into onto over under up down out off through around
    after before between during without within per via like upon across along
    what which who whom whose when where why how whether whatever
    all any some each every both few more most much many other another such own same lot lots
    just very really quite pretty even still only again ever always now well actually
    get gets got gotten getting go goes going gonna wanna gotta make makes made making
    thing things stuff something anything everything nothing someone everyone way kind sort bit
    one ones etc btw anymore longer already currently recently
""")
FOREIGN_FUNCTION_WORDS = wordset("""
    der die das den dem des ein eine einen einem einer und oder aber ist sind bin bist war
    habe hat haben nicht kein keine mit von zu zum zur im auf für aus bei nach auch es sie er
    dass wie wird werden noch nur schon sehr jetzt mehr seit
    le la les un une et ou mais est sont suis ai avons pas ne de au aux en dans sur pour avec
    que qui ce cette il elle ils se sa ses c'est très plus
    el los las una unos unas y o pero es del al con por para lo su sus muy más ya ha está
    os um uma e é são da dos na nas em com não ao mais foi
    gli di della che non si è nel alla het een van niet op te dat met voor zijn och att är på
    и в во не на с со что как а но по к у из за от о это он она они же бы то так для уже
    في من على إلى عن أن هذا של את על זה है हैं का की के में से को और
""")
FUNCTION_WORDS = FIRST_PERSON | SECOND_PERSON | ENGLISH_FUNCTION_WORDS | FOREIGN_FUNCTION_WORDS

PLEASANTRIES = wordset("""
    hi hey hello hiya bye goodbye cya goodnight thanks thank thx ty tysm cheers please pls plz sorry
    ok okay kk yes yeah yep yup yea nope nah sure alright exactly indeed gotcha anyway anyways
    lol lmao haha hahaha hehe hmm hm hmmm oh ah aw aww ooh um uh wow whoa woah omg yay oops
    totally definitely absolutely congrats congratulations fyi tbh
    hallo danke bitte tschüss ja nein genau vielen dank bonjour salut merci oui bonsoir d'accord
    hola gracias sí vale adiós muchas jaja olá oi obrigado obrigada tchau ciao grazie buongiorno
    привет спасибо да нет пока ладно ок شكرا مرحبا نعم תודה שלום नमस्ते धन्यवाद
""")

# Praise, feeling and talk about the talk. They can be part of a fact, but do not make one.
CHATTER = wordset("""
    later morning evening night afternoon welcome appreciate appreciated right fine agree agreed
    good great nice cool awesome amazing wonderful fantastic perfect excellent lovely sweet
    beautiful incredible interesting fun funny neat brilliant best better super special important
    glad happy proud excited exciting luck lucky grateful thankful inspiring
    sound sounds look looks seem seems feel feels feeling mean means know think guess see hear
    hope wish wait keep take care talk chat chatting soon sense true worries problem continue
    ahead next proceed try let tell say said understood noted helps helpful help back
    day today tomorrow time how's hows sup maybe checking joke weather
    gut guten morgen nacht klar geht bonne nuit beaucoup bien ça va bueno buenos buenas días noches
    claro genial bom boa dia noite tudo bem bene хорошо понятно отлично доброе утро дела
""")
PLEASANT_MARKS = tuple(
    sorted(
        wordset("""
    你好 您好 谢谢 謝謝 好的 晚安 早安 早上好 再见 哈哈 嗯 明白 知道了 没问题 不错 太好了 收到 继续
    ありがとうございます ありがとう こんにちは こんばんは おはようございます おはよう おやすみなさい
    おやすみ 了解 なるほど わかりました よろしくお願いします お願いします お疲れ様 いいね はい
    안녕하세요 안녕 감사합니다 고마워요 고마워 알겠습니다 알겠어 좋아요 ㅋ ㅎ สวัสดี ขอบคุณ
"""),
        key=lambda mark: (-len(mark), mark),
    )
)

NUMBER_WORDS = {
    word: str(value)
    for value, word in enumerate(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen twenty""".split()  # noqa: SIM905
    )
} | {"thirty": "30", "forty": "40", "fifty": "50", "sixty": "60", "hundred": "100", "twice": "2"}

# Whom a sentence is about, if not the speaker. Each group is one person under several names.
RELATIONS = {
    word: group.split()[0]
    for group in (
        "mother mom mum mommy mama mutter madre mère mãe мама 妈妈",
        "father dad daddy papa vater padre père папа 爸爸",
        "sister sis schwester hermana sœur soeur irmã сестра 姐姐 妹妹",
        "brother bruder hermano frère irmão брат 哥哥 弟弟",
        "partner wife husband spouse girlfriend boyfriend fiance fiancee gf bf esposa esposo "
        "жена муж 老婆 老公",
        "daughter tochter hija fille filha дочь 女儿",
        "son sohn hijo fils filho сын 儿子",
        "friend buddy freund freundin amigo amiga ami amie друг подруга 朋友 友達",
        "colleague coworker teammate kollege collègue коллега 同事 同僚",
        "boss manager supervisor",
        "grandmother grandma granny oma abuela",
        "grandfather grandpa opa abuelo",
        "neighbor neighbour",
        "roommate flatmate",
        "dog puppy pup hund perro chien",
        "cat kitten katze gato",
        *("parents", "aunt", "uncle", "cousin", "niece", "nephew", "client", "landlord"),
    )
    for word in group.split()
}
