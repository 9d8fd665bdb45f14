"""The matcher's weights. `python -m benchmarks.facts.fit_matcher` writes this file.

Each row of a table has a feature's weights for the hidden units, in hundredths. The last two rows
weigh a constant and those units.
"""

COMMON_TERMS = {
    0.4: """
avoid back book boss brother car child colleague daughter day diet eat father first fre friday
friend giv hand hom hour hous keep law left lik list liv monday month morn mostly mother need
neighbor night offic own parents partner play read run saturday sister son start stop sunday tak
team tim train use visit want week work writ year
""",
    0.7: """
addres age allergy alon answer ask aunt away baby bak bank bed bedroom best big bil birthday
blood born box breakfas budget build bus busines buy card cat check church clas class clos club
cod collect com commut company contact cook cost count cousin credit cut cycl dat desk distanc
doctor dog drink driv driver due early end english even ex family favorit fin finish fish fix
flat follow food former fri ful gam garden gav goal gon good grandfather grandmother grew group
grow gym half head health heat history hold holiday hospital host househol includ indoor
insuranc january job join jun kg kitchen km landlord languag learn leav lesson licenc light
limit lin listen local long look lunch main manag mar march market marri match max meal meat
medicati meet merg min minut music nephew next niece number old open order paid pas pay percent
pet phon plac plan point post primary privat project put quarter question rais rat rather recip
record red rent reply resident retir rid roommate say school second sel septembe servic session
shar shift ship shop short show sibling sid sign singl sit siz skip sleep smal spac spend staf
stand stay step stor student study styl sugar suggest summer sun support swim target tax teach
teacher tel term test text thursday ticket til track travel try tue tuesday twin typ uncle unit
universi until veg walk watch wear wed wednesda weekend weight went word
""",
}

WORDS_ONLY = """
bias: 66 62 -26 38 -12 -11 -16 -4 54 84 65 2 36 11 -29 -3
both deny: -17 5 29 -6 -79 53 -7 0 5 -22 -23 36 -40 36 2 24
both unsure: -21 2 23 11 -19 12 17 0 -19 -23 -22 4 -20 2 -8 -5
clash: 17 -24 -56 -27 47 15 40 0 3 -50 3 -4 40 -19 19 31
clash of amount: 4 -16 -15 -1 17 2 6 0 8 -16 6 16 10 -11 5 15
clash of denial: 2 13 14 0 -16 14 -9 0 2 -11 15 14 4 -5 1 -18
clash of ending: -4 -2 -42 2 -13 7 -4 0 0 0 -3 -15 0 8 -8 14
clash of value: 8 -12 -20 -24 36 -4 41 0 -15 -14 -18 -16 20 -4 17 14
clash of word: 6 -11 8 -4 12 -1 4 0 9 -10 4 -4 7 -3 3 5
opposed: 9 -27 4 41 17 -43 3 0 -29 11 -3 40 31 -45 15 -32
other count: -13 -6 -10 19 39 -36 -9 0 1 51 9 26 5 -63 16 40
other name: 9 -29 -18 -12 31 -15 35 0 -3 1 -20 -9 9 4 -21 -1
other number: -25 2 -20 9 6 -57 30 0 -27 -19 -28 -8 3 -32 53 11
other person: -26 -14 -1 -5 17 10 13 0 -22 -8 -34 -7 3 -18 -64 5
other price: 1 7 -1 1 6 -3 0 0 -3 16 0 1 0 14 0 0
other single value: 6 -4 -20 -16 34 -3 29 0 -18 -4 -14 -3 18 -4 17 10
other time: 17 11 -34 5 -46 -45 -16 0 17 14 29 -55 6 -47 12 27
other value: 14 -11 1 -23 41 -18 30 0 -2 -20 -19 -16 18 -12 -4 2
part of the statement: -11 14 -26 26 -25 5 12 0 -33 -25 -11 -2 -29 -1 -7 -26
said adds: -15 -6 2 -25 5 -31 4 0 -19 6 -11 55 -19 -37 6 23
said again: 0 -2 33 -6 16 -4 25 0 -13 17 -22 -52 -23 1 23 -15
said cannot replace: 12 35 -64 28 -36 -31 -59 0 17 9 3 -29 -7 -1 23 8
said changed: 4 1 -7 47 11 -13 -1 0 16 -11 -11 -51 24 10 -8 -21
said clause met: -22 17 53 -2 -16 63 24 0 -10 -17 -10 -40 -46 46 14 -46
said corrects: 9 -5 24 14 0 -23 -5 0 -7 21 2 -19 14 15 -5 11
said denial met: -40 19 17 -38 31 32 11 0 27 5 36 5 1 -4 5 -2
said denies: -6 -42 24 4 43 -36 5 0 36 4 4 40 23 -20 7 18
said denies else: 24 -13 3 -4 -15 21 -6 0 4 14 10 1 -14 36 -13 -6
said ends: -8 -1 5 -4 13 1 5 0 3 -2 -21 -9 -51 44 -2 11
said ends else: 8 -11 -4 12 -3 13 7 0 -5 0 -12 -2 6 -1 0 24
said first met: 17 -12 -9 29 32 -4 -15 0 -13 -15 -7 -15 -8 -25 -33 30
said habit: 29 -15 -20 3 -27 -2 -11 0 -32 1 23 12 19 -20 -41 2
said hearsay: -8 -10 1 5 13 14 26 0 -6 1 -2 -46 9 11 -20 7
said labelled: -19 -3 -52 3 30 37 1 0 -32 6 -41 -10 -25 46 -37 -22
said last met: 5 -15 -18 8 -33 -27 -25 0 -3 39 -14 -2 22 -8 -1 -49
said left: -11 2 -45 -2 -4 1 33 0 8 -30 11 6 8 11 -19 10
said left unsure: -3 -4 8 -6 16 -3 2 0 -22 -15 10 -49 -29 -7 -22 5
said length: -13 26 4 19 -40 17 -14 0 -5 -10 37 15 -23 40 13 11
said long ago: -5 27 -5 31 -6 -13 -24 0 -12 16 -16 14 -11 -12 -4 -34
said met: 1 24 10 22 -5 37 4 0 -3 14 -26 -8 -15 27 -12 -37
said name left: 29 -29 15 11 -11 -11 14 0 -33 17 14 43 11 -19 35 35
said number left: -21 13 -23 11 -4 -55 -5 0 -31 -11 35 -16 16 4 -15 20
said occasion: 16 9 37 -8 31 16 -9 0 -4 35 32 1 3 -42 14 1
said one left: -1 -1 51 37 -1 -46 -4 0 29 -15 22 -7 11 -14 -9 -3
said opens with a name: -8 7 -22 17 1 29 -3 0 -31 5 21 -12 -7 -12 12 2
said order: 6 23 30 5 12 -38 2 0 -28 -3 14 -7 -8 -5 26 -26
said past: 8 -5 24 0 -30 -12 20 0 -6 4 -3 32 1 -42 19 53
said person leads: -21 6 -32 3 -22 -17 -16 0 4 11 7 -45 -9 27 32 10
said person left: -23 -1 -30 0 -10 -36 -16 0 -10 30 -32 -16 0 -15 20 -17
said personal: 5 3 42 -27 8 -5 -15 0 18 -2 1 5 -7 -38 -7 -12
said rare left: -7 -5 -2 4 -1 -2 35 0 15 13 17 22 11 13 -10 -35
said running: -5 -21 23 -18 -14 35 15 0 25 4 17 -3 -19 0 16 -13
said singles out: -13 -26 17 -6 22 13 12 0 -30 -12 8 -16 2 9 13 -4
said topic met: -8 -1 1 -4 32 15 25 0 -9 7 -13 -28 3 14 -1 -13
said unsure: -15 6 30 -10 -19 -12 -14 0 11 18 17 1 -17 -1 -41 -4
same amount: -73 -28 9 -34 15 -17 -18 0 -13 -6 -28 45 -12 17 47 3
same name: -13 8 -59 11 -22 -12 19 0 17 10 -27 -19 12 57 -36 9
same number: -23 -6 -12 6 -14 39 -18 0 -20 -14 -2 -15 -28 12 14 -26
same person: -15 -29 -9 -4 -3 66 37 0 -5 -12 -9 29 28 7 -22 50
same terms: -30 -2 41 -46 44 -3 -2 0 -40 -1 20 6 -7 -11 -53 15
same value: -43 -4 -7 8 34 -21 -20 0 -29 27 -43 59 -15 14 -16 -2
several shared: 2 -10 18 -27 25 19 -17 0 -18 -11 -14 10 -10 -34 43 33
shared: -3 -1 -7 -30 11 17 45 0 13 -36 -4 -17 -1 9 39 -9
swap: -19 -1 -16 16 15 7 -15 0 -17 12 5 7 27 -40 -21 46
text adds: -1 17 9 -11 -29 4 -27 0 4 6 29 3 -13 19 -27 -9
text again: -22 3 6 3 -9 17 1 0 -1 -1 -11 -15 2 6 -6 14
text changed: -26 23 33 14 -39 -12 -38 0 12 8 22 -19 -23 19 13 16
text clause met: -31 21 35 1 -26 66 44 0 -32 -33 -54 -27 -15 49 -26 -8
text corrects: -4 9 32 8 -17 11 -13 0 -5 5 13 20 -3 14 -5 17
text denial met: 28 -17 -21 -29 49 -17 21 0 -27 -2 -14 35 -5 -6 30 -56
text denies: 42 -12 14 -12 -27 1 7 0 -8 15 -25 48 33 -24 -10 14
text denies else: 0 9 21 14 9 14 8 0 -23 18 -7 23 -13 -1 20 16
text ends: 3 22 6 14 -51 3 -23 0 13 22 20 5 -26 8 6 -21
text ends else: -8 5 11 8 4 13 5 0 -18 -3 -10 14 -15 1 6 20
text first met: 25 0 17 25 1 -14 6 0 4 34 3 31 14 -16 -47 41
text habit: -5 -17 3 -21 -27 -22 -7 0 3 -17 15 5 15 -7 -27 43
text hearsay: -3 0 -29 9 30 -7 20 0 -18 -22 -8 14 18 -28 -31 -10
text labelled: -55 4 -16 11 31 9 -4 0 -52 2 -30 2 -37 39 -36 -14
text last met: 9 -22 10 -13 9 14 2 0 -15 -28 -17 -14 9 25 53 -50
text left: 0 5 -41 24 -5 9 25 0 -9 1 11 2 -47 7 10 -1
text left unsure: -5 -3 18 6 19 -7 -7 0 -1 11 -19 3 7 17 -7 -31
text length: 12 -4 -21 -2 12 -11 11 0 21 -16 7 8 -14 1 6 6
text long ago: 1 6 9 5 -22 1 -11 0 11 14 11 15 -3 3 0 -1
text met: 11 9 22 -9 -4 12 17 0 16 -9 1 -15 9 19 0 15
text name left: 35 -10 -51 -10 -3 21 6 0 2 1 3 21 -24 15 10 3
text number left: -21 -13 -72 16 -18 -28 10 0 -23 35 24 37 -4 -9 -5 33
text occasion: 6 -13 -7 -20 3 4 18 0 10 2 18 3 7 5 -2 13
text one left: 12 -1 30 13 -10 -22 34 0 13 10 30 28 10 -15 -3 -22
text opens with a name: -18 5 -9 16 15 34 -25 0 14 -14 29 8 6 12 -7 -10
text order: 5 -28 35 -16 -17 -22 6 0 -15 0 14 2 33 20 36 -22
text past: 23 -5 52 -8 -68 -43 -3 0 14 -2 45 40 -34 38 -14 -4
text person leads: 18 20 -30 14 -8 -22 -49 0 10 -33 -7 0 5 47 36 10
text person left: 13 -7 2 -8 23 -11 -49 0 11 -70 -25 -6 -15 -7 70 -37
text personal: -3 -36 89 -31 -51 16 -36 0 31 63 5 -5 63 40 49 7
text rare left: 1 -8 -18 36 17 -6 24 0 6 -39 19 30 3 -8 10 -3
text running: -42 -19 5 4 16 -13 -3 0 -4 -48 11 5 -22 36 12 17
text singles out: 11 -9 -6 -42 16 -10 9 0 -29 2 15 -14 -6 -7 9 6
text topic met: -4 -8 12 -28 40 4 48 0 3 -6 -14 -29 17 -3 3 35
text unsure: 29 -1 -12 17 49 -23 -44 0 -1 38 -15 49 40 17 -11 2
-> holding: 19 -152 49 196 95 -212 121 54 0 -156 -75 -166 124 -169 36 -238 -216
-> conflict: -1 40 -123 -136 -114 140 -154 162 0 55 -146 -53 -201 33 -191 -3 53
"""

WITH_MODEL = """
bias: -7 70 88 17 21 -7 -24 -5 37 94 -40 -35 -23 -17 -21 57
both deny: 0 -2 17 -43 26 0 0 0 13 -1 29 44 0 0 0 -32
both unsure: 0 -33 -12 -6 6 0 0 0 -8 -21 11 27 0 0 0 -13
clash: 0 -41 3 71 -39 0 0 0 13 -37 -27 -28 0 0 0 52
clash of amount: 0 6 8 -1 4 0 0 0 17 -15 -9 -6 0 0 0 2
clash of denial: 0 -19 0 6 6 0 0 0 -5 -1 10 10 0 0 0 -10
clash of ending: 0 -25 -6 -8 5 0 0 0 20 1 7 -6 0 0 0 -3
clash of value: 0 -3 -10 50 -31 0 0 0 -19 -25 -19 0 0 0 0 43
clash of word: 0 1 10 23 -15 0 0 0 2 4 -16 -24 0 0 0 19
clause cosine: 0 -40 -44 -31 17 0 0 0 -17 -54 58 78 0 0 0 -20
cosine: 0 -31 -42 -8 12 0 0 0 -22 -40 39 17 0 0 0 17
left cosine: 0 -23 -48 11 13 0 0 0 -14 -27 24 -6 0 0 0 -19
opposed: 0 13 -60 39 -24 0 0 0 -22 8 -37 -71 0 0 0 32
other count: 0 54 -3 35 -26 0 0 0 -20 35 -38 -67 0 0 0 38
other name: 0 4 2 17 -9 0 0 0 -10 -15 -15 -25 0 0 0 4
other number: 0 2 -30 -15 -18 0 0 0 -14 -18 -23 -71 0 0 0 57
other person: 0 -53 -12 -9 -4 0 0 0 -17 -17 0 16 0 0 0 -7
other price: 0 19 -1 -1 0 0 0 0 1 2 0 -2 0 0 0 0
other single value: 0 12 -13 40 -25 0 0 0 -19 -17 -15 1 0 0 0 37
other time: 0 54 50 25 -16 0 0 0 -3 36 -43 -78 0 0 0 34
other value: 0 -26 10 40 -24 0 0 0 -18 -31 -13 -4 0 0 0 26
part of the statement: 0 18 -24 -10 11 0 0 0 -17 0 11 12 0 0 0 -13
said adds: 0 8 -29 17 -15 0 0 0 -13 17 -9 -41 0 0 0 7
said again: 0 -27 -6 37 -22 0 0 0 -6 -10 -10 27 0 0 0 5
said aligned: 0 3 1 27 12 -1 0 0 14 -3 -9 -20 0 0 0 21
said best tokens: 0 24 -4 -2 -10 0 0 0 16 6 -14 -17 0 0 0 12
said cannot replace: 0 42 6 -31 -4 0 0 0 6 33 4 -53 0 0 0 14
said changed: 0 -5 -27 30 13 0 0 0 19 -6 14 -24 0 0 0 13
said chief word: 0 19 18 7 13 -1 0 0 -7 19 10 -1 1 0 0 -2
said clause met: 0 0 31 -28 13 0 0 0 10 -34 22 43 0 0 0 -32
said corrects: 0 10 -16 10 1 0 0 0 -20 25 -3 6 0 0 0 26
said denial met: 0 -6 29 16 -11 0 0 0 -7 -6 -2 24 0 0 0 -14
said denies: 0 31 8 25 -12 0 0 0 -28 4 -16 6 0 0 0 30
said denies else: 0 10 31 -28 15 0 0 0 33 2 8 55 0 0 0 24
said echoed: 0 -7 -2 -25 -20 0 0 0 -26 -1 12 6 0 0 0 4
said ends: 0 -1 16 -24 10 0 0 0 23 -7 9 15 0 0 0 -23
said ends else: 0 -24 0 -4 -6 0 0 0 -12 -10 1 -3 0 0 0 3
said first met: 0 9 -12 27 -17 0 0 0 -9 -2 -19 -10 0 0 0 2
said habit: 0 4 -14 17 32 0 0 0 17 33 28 -32 0 0 0 11
said hearsay: 0 -28 -29 -3 -6 0 0 0 -2 -16 -1 18 0 0 0 26
said labelled: 0 33 -63 -39 8 0 0 0 32 -54 2 -36 0 0 0 18
said last met: 0 11 22 -22 14 0 0 0 -16 8 23 -11 0 0 0 11
said left: 0 -14 1 2 8 0 0 0 33 -10 6 -21 0 0 0 9
said left unsure: 0 -15 18 3 -12 0 0 0 3 -1 -12 -6 0 0 0 -18
said length: 0 12 25 -35 15 0 0 0 29 10 20 12 0 0 0 -38
said long ago: 0 9 -5 -15 4 0 0 0 2 -2 5 -1 0 0 0 -6
said met: 0 15 15 -21 13 0 0 0 11 -33 18 33 0 0 0 -7
said name left: 0 17 -24 4 -11 0 0 0 -15 24 -18 -5 0 0 0 28
said not echoed: 0 -11 14 14 20 -2 0 0 23 12 10 -21 0 0 0 -21
said number left: 0 1 -18 6 -32 0 0 0 -14 35 -41 -37 0 0 0 -10
said occasion: 0 29 16 18 -2 0 0 0 -44 36 -26 14 0 0 0 2
said one left: 0 18 -9 21 24 0 0 0 -27 27 -6 3 0 0 0 10
said opens with a name: 0 5 8 -8 -1 0 0 0 16 11 9 22 0 0 0 -10
said order: 0 -8 -8 5 -4 0 0 0 -26 -5 1 14 0 0 0 7
said past: 0 -1 16 -19 -22 0 0 0 -32 0 -1 2 0 0 0 8
said person leads: 0 5 12 -21 -3 0 0 0 4 9 -4 -53 0 0 0 7
said person left: 0 -3 18 -20 -1 0 0 0 -3 14 -1 -47 0 0 0 -9
said personal: 0 -4 20 18 -5 0 0 0 -29 2 -9 33 0 0 0 18
said rare left: 0 29 0 32 -13 0 0 0 -6 -11 -12 17 0 0 0 -17
said running: 0 -10 21 6 6 0 0 0 16 -15 8 23 0 0 0 -17
said singles out: 0 -25 -6 -7 11 0 0 0 8 2 14 -13 0 0 0 14
said tokens: 0 4 22 -1 -16 0 0 0 25 -24 -26 -20 0 0 0 36
said topic met: 0 3 -1 1 -6 0 0 0 1 -6 4 11 0 0 0 -5
said unsure: 0 10 12 -13 7 0 0 0 -4 4 8 20 0 0 0 -42
said worst token: 0 5 -51 -8 13 0 0 0 32 19 -5 6 0 0 0 9
said worst tokens: 0 -5 -27 3 9 0 0 0 15 -9 -7 -7 0 0 0 9
said worst word: 0 -32 1 13 4 0 0 0 -2 16 10 2 0 0 0 -9
same amount: 0 26 11 -76 -7 0 0 0 6 -32 -5 -22 0 0 0 9
same name: 0 -4 -16 -38 5 0 0 0 14 -1 13 -47 0 0 0 -8
same number: 0 20 9 -84 13 0 0 0 19 -22 21 6 0 0 0 11
same person: 0 -43 8 10 5 0 0 0 15 18 10 36 0 0 0 10
same terms: 0 -18 -68 -17 -7 0 0 0 3 -14 5 33 0 0 0 14
same value: 0 40 -36 -38 -5 0 0 0 14 -10 -9 -1 0 0 0 13
several shared: 0 3 -20 14 -29 0 0 0 -17 5 -27 25 0 0 0 11
shared: 0 -45 23 15 -19 0 0 0 4 -21 -3 6 0 0 0 15
swap: 0 13 -23 25 -12 0 0 0 -23 33 -32 -9 0 0 0 1
text adds: 0 11 13 -9 5 0 0 0 22 24 -1 12 0 0 0 -15
text again: 0 -10 6 -10 7 0 0 0 4 14 6 24 0 0 0 -20
text aligned: 0 23 9 10 12 0 0 0 12 12 2 6 0 0 0 -4
text best tokens: 0 45 24 5 -4 0 0 0 -9 15 -4 -15 0 0 0 18
text changed: 0 38 23 -8 7 0 0 0 23 -2 1 51 0 0 0 -19
text chief word: 0 -4 13 27 6 -1 0 0 -8 7 15 5 0 0 0 16
text clause met: 0 -35 -32 -24 15 0 0 0 5 -18 31 53 0 0 0 -22
text corrects: 0 11 -15 -10 10 0 0 0 2 1 10 5 0 0 0 -3
text denial met: 0 -7 26 18 -15 0 0 0 -11 -4 -6 -2 0 0 0 13
text denies: 0 17 -42 -14 9 0 0 0 14 -4 1 -6 0 0 0 14
text denies else: 0 -18 -6 -24 13 0 0 0 -2 -17 15 29 0 0 0 0
text echoed: 0 -13 4 14 -28 0 0 0 35 -35 -3 15 0 0 0 17
text ends: 0 43 1 -21 8 0 0 0 21 -2 2 37 0 0 0 -20
text ends else: 0 8 -3 -26 8 0 0 0 10 2 6 -22 0 0 0 -6
text first met: 0 2 -4 1 8 0 0 0 -14 31 -9 1 0 0 0 9
text habit: 0 7 -3 43 0 0 0 0 -11 0 -18 -20 0 0 0 -26
text hearsay: 0 -28 -41 -6 7 0 0 0 -8 -18 12 -41 0 0 0 10
text labelled: 0 -22 -63 -42 -8 0 0 0 37 -35 -6 14 0 0 0 -17
text last met: 0 -8 22 -20 4 0 0 0 14 -33 5 -7 0 0 0 5
text left: 0 8 23 -6 19 0 0 0 -4 -37 30 7 0 0 0 -6
text left unsure: 0 5 -17 13 -12 0 0 0 14 7 -23 4 0 0 0 3
text length: 0 -11 46 -25 22 0 0 0 15 2 19 16 0 0 0 -19
text long ago: 0 31 16 -8 2 0 0 0 14 23 -2 19 0 0 0 -15
text met: 0 11 12 -8 6 0 0 0 28 -10 -7 22 0 0 0 7
text name left: 0 -12 5 4 16 0 0 0 7 -7 15 -13 0 0 0 4
text not echoed: 0 11 41 -2 22 -1 0 0 20 8 0 -20 0 0 0 -5
text number left: 0 -29 -7 -39 11 0 0 0 -9 50 7 -95 0 0 0 1
text occasion: 0 -21 19 25 -12 0 0 0 1 14 0 -1 0 0 0 -10
text one left: 0 10 -25 33 10 0 0 0 -13 9 -17 -8 0 0 0 -14
text opens with a name: 0 -22 19 -8 -3 0 0 0 1 5 -6 48 0 0 0 -5
text order: 0 24 -2 -17 -3 0 0 0 22 -7 6 -15 0 0 0 36
text past: 0 63 40 3 5 0 0 0 26 -9 10 18 0 0 0 -38
text person leads: 0 56 33 -24 3 0 0 0 38 -24 4 -37 0 0 0 -3
text person left: 0 28 41 -19 -12 0 0 0 13 -48 -7 -22 0 0 0 9
text personal: 0 37 54 16 -10 0 0 0 14 86 -10 45 0 0 0 -33
text rare left: 0 12 7 17 7 0 0 0 -9 8 2 -26 0 0 0 -12
text running: 0 -45 31 -9 -4 0 0 0 -10 7 -2 -2 0 0 0 -32
text singles out: 0 -9 7 26 -16 0 0 0 -2 28 -16 -12 0 0 0 26
text tokens: 0 -15 0 28 -23 0 0 0 -27 -24 -13 9 0 0 0 18
text topic met: 0 -19 3 12 -14 0 0 0 6 -13 -15 -8 0 0 0 10
text unsure: 0 58 -29 11 -19 0 0 0 42 5 -37 -36 0 0 0 29
text worst token: 0 13 -47 -9 -7 0 0 0 -8 42 -14 5 0 0 0 0
text worst tokens: 0 -11 -32 -2 -4 0 0 0 1 -2 -1 7 0 0 0 13
text worst word: 0 -43 -2 8 24 0 0 0 -4 -4 13 2 0 0 0 -9
-> holding: 17 0 -50 -205 -132 99 0 0 0 -46 -139 121 170 0 0 0 -139
-> conflict: 15 0 -263 36 135 -80 1 0 0 -105 -144 -58 -148 0 -1 0 84
"""
