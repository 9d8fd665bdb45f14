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
bias: 143 66 63 -34 48 30 20 20 -30 74 54 -5 0 -20 -23 -36
both deny: -12 17 -2 0 -45 -33 -57 0 32 25 13 0 19 0 0 -79
both unsure: -16 -2 -22 0 -14 -2 -13 -21 16 -11 8 0 0 0 0 4
clash: -14 -35 11 0 26 -42 51 4 -33 -14 -30 0 -4 0 0 51
clash of amount: 10 -28 7 0 6 -28 20 7 -11 8 4 0 -15 0 0 -13
clash of denial: -4 -5 -12 0 -10 -4 -8 6 12 -9 3 0 15 0 0 -23
clash of ending: 15 15 2 0 6 -6 -1 -16 -4 11 -21 0 8 0 0 29
clash of value: -35 4 4 0 19 -10 23 7 -20 -24 -7 0 -6 0 0 38
clash of word: 3 -19 7 0 7 4 13 0 -12 1 -3 0 -5 0 0 19
none shared: 4 -34 -14 0 -1 2 21 -41 -6 17 -15 0 -4 0 0 13
opposed: 30 -86 -14 0 14 25 -8 21 -19 -18 0 0 -20 0 0 0
other count: 48 -53 20 0 12 42 31 -18 -36 23 5 0 -41 0 0 -11
other name: -9 -14 -22 0 -16 -13 26 -15 -17 -19 2 0 -4 0 0 58
other number: -30 -17 -3 0 25 -10 -10 12 -37 -29 1 0 -53 0 0 26
other person: -35 -15 -28 0 -18 -25 -20 -68 -2 -34 6 0 -22 0 0 19
other price: 6 -1 0 0 -2 6 -1 0 -1 2 2 0 -9 0 0 1
other single value: -30 11 3 0 18 -6 18 7 -19 -23 -5 0 -5 0 0 33
other time: 25 -13 34 0 32 8 3 13 -35 30 -19 0 -39 0 0 -28
other value: -23 -18 -9 0 22 -17 11 9 -1 -11 -18 0 -20 0 0 57
part of the statement: -19 9 -13 0 -15 -8 -1 -35 -15 -16 10 0 -1 0 0 -25
said adds: 32 -37 -9 0 -4 -7 -22 -30 -24 -6 -10 0 -23 0 0 -24
said again: -15 13 -35 0 18 2 13 -12 17 -8 5 0 -16 0 0 -4
said cannot replace: 18 37 28 0 -14 17 20 3 -60 14 -4 0 -9 0 0 -39
said changed: -10 35 5 0 5 7 33 6 16 9 48 0 -32 0 0 22
said clause met: -62 32 -55 0 5 4 -1 14 58 -4 12 0 45 0 0 -79
said corrects: 10 0 14 0 3 21 -28 -28 12 17 4 0 -4 0 0 24
said denial met: 7 25 -38 0 4 -36 25 0 7 36 -23 0 8 0 0 5
said denies: 14 -17 29 0 17 -9 10 11 3 9 16 0 -46 0 0 -13
said denies else: -2 -1 11 0 -4 -19 -14 4 2 19 -3 0 41 0 0 -38
said ends: -32 23 -8 0 -18 -14 -22 -6 23 -7 -18 0 8 0 0 -3
said ends else: 8 -5 2 0 -20 -17 1 -4 -3 1 -10 0 -3 0 0 -14
said first met: -1 -37 2 0 0 29 -2 -36 5 0 -11 0 -26 0 0 12
said habit: 34 -23 8 0 12 -5 -53 -35 -20 -16 4 0 -6 0 0 19
said hearsay: 3 12 -4 0 1 -24 13 5 28 -22 -5 0 17 0 0 30
said labelled: -8 32 -78 0 2 -13 -58 2 -47 -18 -1 0 22 0 0 28
said last met: 28 -33 19 0 -12 10 -1 26 -9 -32 5 0 -11 0 0 -36
said left: -2 -15 17 0 -23 -24 10 -25 -37 -8 16 0 12 0 0 14
said left unsure: -11 -16 1 0 17 -2 -12 -52 12 -4 -10 0 0 0 0 -40
said length: 7 9 15 0 -8 8 -17 -25 2 42 12 0 18 0 0 -61
said long ago: 10 44 -30 0 -5 17 7 8 -1 -14 19 0 -16 0 0 -40
said met: -26 29 -1 0 -11 -3 11 18 17 -18 9 0 30 0 0 24
said name left: 41 -36 10 0 -46 32 8 -8 -8 3 -10 0 0 0 0 23
said number left: 17 38 7 0 28 9 -19 -35 -54 -12 -5 0 -57 0 0 23
said occasion: 36 -25 -9 0 16 47 -12 34 -15 1 -2 0 21 0 0 5
said one left: -2 12 0 0 23 34 15 -30 29 27 12 0 -63 0 0 -22
said opens with a name: 19 -13 6 0 -17 10 -12 -13 -35 24 17 0 30 0 0 10
said order: 14 -2 -25 0 -2 4 18 1 12 5 -3 0 -10 0 0 2
said past: -1 -46 9 0 -4 20 -10 5 16 5 20 0 -26 0 0 10
said person leads: -4 51 36 0 -54 3 -17 15 -49 20 0 0 3 0 0 19
said person left: -35 -13 7 0 -51 0 -16 31 -38 12 -6 0 -48 0 0 -22
said personal: -10 -15 -17 0 31 24 19 -6 33 11 9 0 -19 0 0 -2
said rare left: -4 10 -13 0 -5 -4 4 7 -14 -1 7 0 -29 0 0 -16
said running: -4 -8 6 0 -1 5 8 0 12 -1 0 0 16 0 0 -4
said singles out: -14 28 22 0 -20 -2 33 -17 13 -14 4 0 24 0 0 8
said topic met: -8 41 3 0 4 1 14 13 0 -13 -1 0 17 0 0 45
said unsure: 25 -16 -17 0 4 24 -9 -42 26 18 0 0 9 0 0 -44
same amount: -22 -33 -10 0 -18 23 -22 56 5 6 15 0 2 0 0 14
same name: -6 10 -11 0 13 20 -12 1 -38 -25 10 0 17 0 0 18
same number: 12 -25 -32 0 -15 -3 -39 36 -22 -13 27 0 39 0 0 -34
same person: -32 -41 33 0 -10 6 -26 -39 -1 -4 28 0 55 0 0 30
same terms: -24 -19 -25 0 10 -10 -81 -22 8 -24 -25 0 7 0 0 17
same value: -26 14 -25 0 -55 5 -45 38 -15 -37 20 0 -1 0 0 41
several shared: -3 -51 9 0 -24 -2 -2 6 10 11 -49 0 17 0 0 -9
shared: -72 9 0 0 6 -35 37 2 9 -1 -37 0 22 0 0 15
swap: 22 -28 27 0 15 12 -17 -17 -12 -12 32 0 -7 0 0 42
text adds: 12 34 -7 0 -2 10 -15 -4 -5 3 -15 0 14 0 0 -17
text again: 4 18 13 0 -31 -7 -11 -12 17 -6 4 0 1 0 0 5
text changed: -4 22 -18 0 7 31 -30 23 19 38 -2 0 5 0 0 -41
text clause met: -59 51 -20 0 -41 4 -24 -10 57 -59 19 0 58 0 0 23
text corrects: 3 12 3 0 -12 9 -13 -5 22 1 5 0 -12 0 0 -4
text denial met: -14 16 -7 0 12 -16 19 30 -5 -11 7 0 -31 0 0 56
text denies: 15 -17 0 0 10 -25 -25 17 21 -28 22 0 -8 0 0 14
text denies else: 10 -13 3 0 -21 -17 -8 -13 20 1 1 0 9 0 0 -17
text ends: 22 -6 -2 0 -41 20 -36 31 7 -1 10 0 -21 0 0 -79
text ends else: 2 -1 3 0 -18 9 -14 -11 6 -2 4 0 -3 0 0 -3
text first met: 20 -25 54 0 -13 1 -20 -36 25 9 25 0 -2 0 0 15
text habit: -13 -29 29 0 42 18 -8 -40 16 0 -22 0 2 0 0 -28
text hearsay: -2 -14 -27 0 18 -31 2 -18 -14 -26 10 0 -8 0 0 37
text labelled: -14 -14 -48 0 -40 5 -50 -3 1 -31 -4 0 47 0 0 33
text last met: -10 2 -12 0 25 -4 24 37 7 -25 9 0 11 0 0 -15
text left: 7 -10 -46 0 -10 -3 -3 -17 -38 19 31 0 21 0 0 -6
text left unsure: 3 26 -22 0 1 12 -17 39 -7 -25 2 0 -1 0 0 26
text length: -12 3 -34 0 5 -18 17 -9 -12 34 -14 0 -24 0 0 -25
text long ago: 21 16 10 0 -8 11 -12 6 -8 5 8 0 -1 0 0 -28
text met: -27 19 -9 0 -7 5 13 14 30 -11 -5 0 18 0 0 39
text name left: -14 10 13 0 -36 6 27 8 -34 29 6 0 25 0 0 -14
text number left: 54 -14 -15 0 52 -48 -38 -44 -42 -18 17 0 -10 0 0 -28
text occasion: 7 -19 28 0 7 -28 -9 -16 10 5 -2 0 -1 0 0 29
text one left: 15 -25 12 0 21 -32 -10 -15 18 21 45 0 -8 0 0 -4
text opens with a name: 3 8 0 0 -5 40 -9 -7 -20 39 -5 0 33 0 0 -33
text order: 39 16 35 0 -4 -18 17 29 39 -12 -1 0 -19 0 0 -2
text past: 61 -20 -34 0 8 20 -6 28 25 -15 -12 0 16 0 0 11
text person leads: -19 32 15 0 23 10 -19 48 -35 21 5 0 20 0 0 -9
text person left: -48 -19 -27 0 -12 1 -12 75 -42 35 -13 0 4 0 0 -36
text personal: 44 11 59 0 5 16 24 22 86 38 -37 0 44 0 0 -35
text rare left: -14 -15 0 0 14 -11 11 -16 -21 16 31 0 18 0 0 -3
text running: -10 28 -64 0 37 -18 4 -5 -1 2 -49 0 20 0 0 -8
text singles out: 17 -2 -24 0 11 -19 36 -17 -10 4 -26 0 -31 0 0 19
text topic met: -29 9 10 0 10 -2 29 8 16 -18 -23 0 -4 0 0 57
text unsure: 20 22 33 0 18 24 -48 40 -34 -27 12 0 -5 0 0 35
-> holding: 58 -121 69 -224 0 -153 34 -134 -222 211 -176 123 0 89 0 0 -201
-> conflict: 34 -170 -204 31 0 82 -138 161 -92 -80 -30 -61 0 -157 -1 1 219
"""

WITH_MODEL = """
bias: 29 67 65 -12 -4 -8 81 -3 -3 -10 30 50 34 -3 53 -23
both deny: -5 -7 -7 25 0 0 9 0 0 0 29 -37 -7 29 -29 63
both unsure: -8 -14 1 5 0 0 -34 0 0 0 -4 1 -4 11 -13 11
clash: 2 28 9 -39 0 0 -31 0 0 0 -52 71 42 -38 35 -43
clash of amount: 4 15 16 -6 0 0 -6 0 0 0 -6 9 20 -8 8 3
clash of denial: 4 -10 0 -4 0 0 -7 0 0 0 0 2 -23 -7 8 -4
clash of ending: -2 6 19 2 0 0 -23 0 0 0 4 -4 10 2 -1 3
clash of value: -7 0 -25 -19 0 0 -14 0 0 0 -31 42 25 -14 10 -10
clash of word: 0 18 0 -10 0 0 18 0 0 0 -16 19 11 -10 9 -29
clause cosine: -7 -37 -60 20 -1 0 -76 0 0 0 12 -8 -19 39 -37 71
cosine: -5 -17 -60 9 -1 0 -45 0 0 0 3 7 -16 25 -21 35
left cosine: -21 -4 0 17 -2 0 -51 0 0 0 0 10 -39 33 -22 4
none shared: 7 7 -8 2 0 0 6 0 0 0 6 -4 -12 0 3 -1
opposed: 9 -33 8 -28 0 0 -1 0 0 0 -5 19 -39 -51 56 -66
other count: 1 36 -4 -9 0 0 29 0 0 0 -1 5 -8 -17 18 -58
other name: -9 3 19 -1 0 0 0 0 0 0 -15 16 -2 9 -10 -36
other number: -4 -9 -36 -6 0 0 18 0 0 0 -13 18 -7 -4 -3 -82
other person: -5 -3 12 2 0 0 -47 0 0 0 -11 9 5 11 -14 -13
other price: 0 1 4 1 0 0 12 0 0 0 3 -3 -6 0 0 -1
other single value: -8 -1 -22 -17 0 0 -9 0 0 0 -27 36 22 -13 10 -8
other time: 6 61 10 -14 0 0 53 0 0 0 -2 8 20 -26 28 -67
other value: 5 8 -15 -18 0 0 -30 0 0 0 -34 39 17 -13 9 -19
part of the statement: -5 -20 -11 9 0 0 -11 0 0 0 1 -5 -23 17 -18 0
said adds: -10 1 12 1 0 0 17 0 0 0 2 -2 -22 1 -5 -39
said again: 0 -13 13 -7 0 0 -30 0 0 0 -16 18 6 -3 1 -3
said aligned: -10 -5 -7 14 -7 0 22 0 0 0 -9 25 -7 0 8 0
said best tokens: 7 -5 -25 -6 0 0 30 0 0 0 6 1 6 -15 10 -9
said cannot replace: -4 -7 -8 -1 0 0 54 0 0 0 12 -11 -3 -9 11 -24
said changed: -6 -4 16 -2 0 0 -2 0 0 0 -8 13 -6 3 1 -16
said chief word: -14 5 -1 10 -3 0 20 0 0 0 19 11 17 15 10 -10
said clause met: 2 -29 2 9 0 0 -13 0 0 0 12 -16 33 12 -12 60
said corrects: -3 7 4 -1 0 0 26 0 0 0 -8 8 -20 4 -3 -6
said denial met: -13 3 -1 -7 0 0 5 0 0 0 -11 14 4 -7 7 12
said denies: -25 23 -3 -11 0 0 17 0 0 0 -6 11 10 -17 17 -14
said denies else: -3 -26 20 2 0 0 42 0 0 0 -5 3 16 8 -7 39
said echoed: -15 -14 -22 -13 2 0 -16 0 0 0 -4 3 8 -23 4 31
said ends: -1 -23 16 9 0 0 -8 0 0 0 14 -15 13 8 -7 29
said ends else: 6 -19 2 0 0 0 -8 0 0 0 -8 7 8 4 -8 3
said first met: -12 15 13 -1 0 0 -9 0 0 0 -6 13 12 7 -7 -18
said habit: 0 24 45 7 0 0 8 0 0 0 8 -10 -80 9 -10 -25
said hearsay: -7 -11 5 0 0 0 -26 0 0 0 -8 8 -24 5 -6 8
said labelled: 27 -22 22 -1 0 0 -8 0 0 0 16 -13 -40 -12 16 20
said last met: 20 -29 -33 4 0 0 12 0 0 0 22 -13 22 -6 10 -13
said left: 11 -2 18 2 -2 0 3 0 0 0 -12 16 -5 11 4 -14
said left unsure: -6 23 2 2 0 0 -14 0 0 0 3 -3 21 3 -3 -9
said length: 0 22 25 22 -2 0 9 0 0 0 28 -29 12 26 -10 30
said long ago: 5 -14 2 8 0 0 7 0 0 0 14 -16 -4 7 -6 -5
said met: 12 -33 -11 0 0 0 8 0 0 0 9 -3 18 -2 3 40
said name left: 8 12 12 -10 0 0 21 0 0 0 -19 23 -34 -4 2 -6
said not echoed: 12 13 10 10 -7 0 1 0 0 0 8 8 9 16 13 -4
said number left: -1 40 22 -10 0 0 -3 0 0 0 -1 7 -44 -18 11 -52
said occasion: 5 30 -26 1 0 0 20 0 0 0 21 -20 8 -11 17 -1
said one left: -19 23 -5 15 0 0 0 0 0 0 20 -24 6 19 -11 -40
said opens with a name: 0 -12 26 5 0 0 18 0 0 0 7 -8 -16 4 -2 -3
said order: -2 0 -2 1 0 0 -18 0 0 0 -3 3 11 4 -7 9
said past: 2 19 -2 7 0 0 -1 0 0 0 -3 2 1 15 -7 -19
said person leads: 15 0 -23 -5 0 0 25 0 0 0 1 2 -12 -9 10 -1
said person left: 12 -36 2 -12 0 0 36 0 0 0 -10 15 14 -16 17 -18
said personal: -2 0 4 7 -1 0 -8 0 0 0 -6 13 55 21 -14 7
said rare left: 14 14 -16 -1 -1 0 11 0 0 0 -8 16 -3 10 9 12
said running: 15 -6 13 4 0 0 -17 0 0 0 9 -9 -2 2 2 5
said singles out: -9 21 -16 7 0 0 -8 0 0 0 -1 -2 -1 13 -19 2
said tokens: 15 -13 -20 -12 0 0 33 0 0 0 -12 32 -1 -20 22 -32
said topic met: 6 -6 -2 -3 0 0 4 0 0 0 2 8 1 -7 9 15
said unsure: -16 9 12 17 0 0 -7 0 0 0 22 -27 14 19 -19 17
said worst token: 10 -15 36 6 0 0 -21 0 0 0 25 -24 -45 -2 6 -10
said worst tokens: 5 18 -9 4 0 0 -14 0 0 0 12 -1 -16 -1 6 -15
said worst word: 7 2 -9 8 -9 0 -17 0 0 -1 -5 4 18 26 9 5
same amount: 23 -29 -2 0 0 0 40 0 0 0 8 -7 -5 -4 3 -3
same name: 4 -11 26 -13 0 0 -8 0 0 0 -12 17 -21 -16 16 36
same number: 18 -42 -17 9 0 0 16 0 0 0 13 -15 -8 11 -19 36
same person: -29 33 15 1 0 0 -15 0 0 0 -10 9 -10 9 -9 29
same terms: 5 31 0 7 0 0 -35 0 0 0 -3 1 -62 14 -15 37
same value: 25 -39 -5 -5 0 0 26 0 0 0 10 -7 -26 -15 19 7
several shared: 12 20 -17 -13 0 0 -10 0 0 0 -20 26 -25 -12 8 8
shared: 2 -4 -8 -15 0 0 -28 0 0 0 -26 29 23 -6 3 16
swap: -19 69 -4 2 0 0 -9 0 0 0 -7 3 -38 14 -8 -32
text adds: 2 3 9 6 0 0 25 0 0 0 15 -16 -13 2 -1 21
text again: 3 6 12 5 0 0 -20 0 0 0 7 -9 3 5 -10 18
text aligned: 0 8 3 10 -5 0 23 0 0 0 30 4 -4 11 19 -1
text best tokens: 3 4 -27 -5 0 0 39 0 0 0 8 -2 17 -14 13 1
text changed: 2 3 -17 5 0 0 7 0 0 0 22 -22 1 -3 8 43
text chief word: 2 3 7 11 -2 0 -1 0 0 0 -2 14 11 4 16 -2
text clause met: 1 -37 -9 6 0 0 -25 0 0 0 -1 -1 -9 15 -18 60
text corrects: -1 5 -8 6 0 0 3 0 0 0 7 -8 -15 7 -10 5
text denial met: 21 -29 -3 -9 0 0 -17 0 0 0 -12 15 31 -10 9 -17
text denies: 22 -24 -1 1 0 0 3 0 0 0 11 -11 -26 -5 7 -7
text denies else: -2 -12 0 7 0 0 -30 0 0 0 17 -19 1 2 -6 11
text echoed: 15 -17 -16 -16 2 0 13 0 0 0 -20 19 -6 -28 4 -1
text ends: 2 -24 14 10 0 0 44 0 0 0 22 -24 -21 6 -4 30
text ends else: 1 11 13 2 0 0 4 0 0 0 10 -10 1 -3 -7 8
text first met: -13 21 17 4 0 0 4 0 0 0 3 -1 -21 7 -2 -11
text habit: -17 28 2 6 0 0 -5 0 0 0 -5 2 7 15 -17 -35
text hearsay: -11 -36 -6 0 0 0 -25 0 0 0 -6 5 -20 3 -4 -28
text labelled: 15 -23 14 -4 0 0 -29 0 0 0 -2 6 -65 -5 8 49
text last met: 11 -48 -11 -6 0 0 2 0 0 0 7 8 33 -13 18 9
text left: -3 -29 -18 15 -3 0 10 0 0 0 14 -10 38 25 -8 12
text left unsure: 20 -9 5 -10 0 0 13 0 0 0 -6 10 -14 -15 13 -12
text length: -4 4 14 12 -1 0 10 0 0 0 8 -13 33 24 -15 13
text long ago: 6 17 15 3 0 0 26 0 0 0 17 -17 -4 -5 8 21
text met: 9 -13 3 -5 0 0 20 0 0 0 2 5 7 -10 6 23
text name left: -11 -8 13 1 0 0 -21 0 0 0 8 -6 22 -2 8 14
text not echoed: 0 3 15 15 0 0 32 0 0 -1 17 2 32 15 13 -14
text number left: -10 23 28 8 0 0 8 0 0 0 17 -16 -22 4 -7 -43
text occasion: -2 28 -13 -6 0 0 -23 0 0 0 -10 12 0 -4 3 -22
text one left: -21 35 -36 1 0 0 -1 0 0 0 -2 2 -26 6 -10 -15
text opens with a name: 6 1 -2 -1 0 0 11 0 0 0 -5 5 9 1 -6 33
text order: 7 -21 -9 -1 0 0 33 0 0 0 5 -4 -8 -5 2 -22
text past: 12 34 19 13 0 0 25 0 0 0 15 -19 31 16 -17 39
text person leads: 11 3 5 -4 0 0 41 0 0 0 6 -3 20 -12 14 47
text person left: 16 -59 3 -17 0 0 49 0 0 0 -20 25 42 -19 18 11
text personal: -15 56 57 10 0 0 34 0 0 0 23 -25 50 5 -5 33
text rare left: -4 2 7 3 -2 0 8 0 0 0 3 7 6 9 7 -16
text running: 17 7 22 0 0 0 -26 0 0 0 9 -8 11 -6 3 -4
text singles out: 4 15 4 -9 0 0 -11 0 0 0 -12 14 19 -11 10 -39
text tokens: -9 20 -45 -21 0 0 -22 0 0 0 -31 44 -7 -3 10 -2
text topic met: 2 -13 6 -10 0 0 -1 0 0 0 -16 27 -9 -10 8 -6
text unsure: 17 -28 8 -9 0 0 70 0 0 0 8 -3 -26 -22 26 -32
text worst token: -6 13 10 -1 0 0 22 0 0 0 8 6 -60 -3 12 -3
text worst tokens: -9 5 -13 7 0 0 1 0 0 0 1 4 -35 8 -2 3
text worst word: -3 6 20 14 1 0 -31 0 0 0 5 9 23 35 -17 15
-> holding: -25 -60 -209 -119 60 -7 -4 -170 0 0 0 34 -55 -157 93 -99 118
-> conflict: 12 -8 -12 -127 -50 13 -1 -202 0 0 0 -130 138 79 -14 -2 -201
"""
