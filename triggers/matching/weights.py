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
bias: 54 54 53 -34 58 35 27 18 -33 68 55 -5 5 -20 -23 -61
both deny: 1 21 -36 0 -37 -7 -10 0 31 2 11 0 49 0 0 -35
both unsure: -17 -3 -15 0 -17 -5 -20 -8 12 -15 5 0 -1 0 0 6
clash: -7 -24 13 0 52 -38 47 1 -49 -12 -38 0 -5 0 0 54
clash of amount: 14 -17 5 0 6 -15 12 9 -6 5 -9 0 -1 0 0 5
clash of denial: -2 -21 -22 0 0 7 -4 -12 16 -11 9 0 14 0 0 -14
clash of ending: 2 20 4 0 26 -2 6 -15 -28 9 -9 0 1 0 0 2
clash of value: -20 10 12 0 13 -23 18 19 -22 -19 -17 0 -12 0 0 47
clash of word: -1 -16 12 0 7 4 13 2 -10 4 -9 0 -8 0 0 12
none shared: -3 -1 -25 0 39 5 18 -36 -1 18 -14 0 13 0 0 5
opposed: 25 -81 7 0 -3 16 -6 25 -14 -41 3 0 -37 0 0 -14
other count: 40 -49 47 0 -3 40 13 9 -21 8 8 0 -46 0 0 -6
other name: -3 -8 8 0 -11 -10 -3 -22 -23 2 -14 0 -37 0 0 43
other number: -16 -16 11 0 0 -4 -1 77 -43 -20 -12 0 -85 0 0 17
other person: -43 -6 5 0 -7 -7 -34 -48 -2 -26 -4 0 -18 0 0 8
other price: 2 -2 2 0 0 7 1 0 -2 1 3 0 -1 0 0 -4
other single value: -15 17 10 0 11 -19 15 19 -22 -18 -14 0 -11 0 0 38
other time: 22 -34 27 0 26 -12 17 4 -37 20 -19 0 -39 0 0 -26
other value: -23 -13 35 0 21 -23 12 29 -19 -8 -23 0 -26 0 0 46
part of the statement: -25 2 -16 0 -34 4 -18 -13 -13 -27 9 0 -6 0 0 5
said adds: -2 -12 -1 0 -19 8 1 -13 -12 -10 6 0 -27 0 0 4
said again: -9 20 -19 0 10 -15 -14 6 34 -3 -9 0 -29 0 0 13
said cannot replace: 48 18 -10 0 -18 -3 13 -12 -65 5 5 0 -43 0 0 -57
said changed: 5 38 20 0 4 6 35 -2 22 -15 -1 0 -22 0 0 25
said clause met: -12 45 -72 0 -34 1 -17 -20 71 -20 9 0 45 0 0 42
said corrects: 6 -11 -2 0 28 5 -21 -24 8 4 4 0 -1 0 0 -6
said denial met: 20 10 19 0 -37 -36 29 -47 -3 1 -12 0 5 0 0 4
said denies: 12 -15 66 0 -17 -3 6 10 15 -2 -6 0 -29 0 0 2
said denies else: 30 4 2 0 14 3 -42 34 5 1 13 0 19 0 0 1
said ends: 0 11 -44 0 -10 -17 -10 13 21 -11 -3 0 9 0 0 -2
said ends else: 9 -18 -5 0 5 9 -28 -19 0 7 -5 0 4 0 0 12
said first met: -20 -40 30 0 25 16 -15 -14 8 -6 -15 0 7 0 0 0
said habit: -2 -19 -18 0 41 17 -28 -35 -34 -13 -10 0 6 0 0 -21
said hearsay: -5 12 7 0 6 -25 -6 -15 18 -2 -5 0 19 0 0 47
said labelled: -37 43 -41 0 11 -53 -51 11 -30 -44 -15 0 -10 0 0 -31
said last met: 21 -25 -12 0 -10 -12 13 5 -3 -24 27 0 -17 0 0 -26
said left: 10 -8 8 0 -22 -10 -12 -41 -47 17 19 0 14 0 0 43
said left unsure: -20 -8 -38 0 -2 -14 15 -8 -5 -6 -5 0 1 0 0 4
said length: 28 20 -6 0 -20 2 -17 -43 12 37 21 0 27 0 0 -38
said long ago: -14 15 -16 0 -16 15 -8 14 -3 -18 17 0 -23 0 0 -35
said met: -19 39 -5 0 -11 -5 1 10 15 -21 11 0 32 0 0 16
said name left: 35 -40 19 0 -5 24 1 5 -5 11 5 0 4 0 0 1
said number left: -11 25 -4 0 30 7 0 -21 -35 -8 -4 0 -64 0 0 -19
said occasion: 4 -36 7 0 4 1 4 29 14 -6 -8 0 10 0 0 -43
said one left: 27 2 -12 0 10 28 9 -35 31 30 12 0 -59 0 0 5
said opens with a name: 19 2 -23 0 -6 5 -9 -6 -27 7 3 0 20 0 0 0
said order: 11 8 -33 0 4 7 0 21 9 11 -3 0 -21 0 0 -1
said past: 6 -56 0 0 2 46 -4 13 19 20 24 0 -12 0 0 19
said person leads: 18 42 44 0 -35 -13 0 20 -47 10 -4 0 -17 0 0 -14
said person left: 4 -20 0 0 -59 -16 -26 0 -29 8 -13 0 -36 0 0 -15
said personal: -20 -21 -6 0 35 30 24 3 46 12 19 0 -8 0 0 6
said rare left: 2 19 -15 0 2 39 22 -2 -14 9 16 0 -9 0 0 21
said running: 10 -22 -7 0 -20 -12 6 -11 8 18 -10 0 35 0 0 1
said singles out: -18 11 32 0 -44 14 22 -30 4 -17 -1 0 20 0 0 13
said topic met: -13 33 17 0 -2 -8 15 22 -3 -26 -6 0 8 0 0 26
said unsure: 1 -14 -15 0 -3 11 -6 -50 32 11 12 0 4 0 0 -23
same amount: 4 8 -26 0 -54 19 5 43 -4 3 -11 0 26 0 0 4
same name: -34 13 -5 0 12 -2 -25 3 -38 -11 -15 0 32 0 0 1
same number: 17 -22 -61 0 -48 -1 -30 26 -23 -11 11 0 53 0 0 -9
same person: -31 -19 32 0 13 -24 -35 26 -7 7 44 0 59 0 0 14
same terms: -11 -26 -50 0 -18 -2 -48 26 12 -41 -6 0 17 0 0 16
same value: -29 1 -26 0 -34 33 -57 42 -37 -43 -4 0 -16 0 0 -19
several shared: 11 -50 5 0 -24 -24 28 15 15 3 -18 0 33 0 0 1
shared: -6 25 10 0 -2 -38 31 14 0 8 -20 0 29 0 0 56
swap: 8 -43 18 0 17 -3 -15 -11 -6 -28 14 0 -21 0 0 -16
text adds: 21 24 -17 0 1 3 -4 -16 2 3 8 0 12 0 0 -31
text again: 5 3 5 0 -29 -10 -1 -20 11 -8 4 0 4 0 0 8
text changed: 29 24 -1 0 -15 18 3 11 23 -4 10 0 14 0 0 -24
text clause met: -42 53 -16 0 -31 -6 -28 0 57 -47 20 0 58 0 0 39
text corrects: -1 11 11 0 -5 9 -11 -8 22 -7 5 0 9 0 0 -9
text denial met: -6 15 -38 0 34 -9 28 40 3 -27 -15 0 -15 0 0 33
text denies: 2 -30 -46 0 31 14 3 24 6 -35 -2 0 8 0 0 -14
text denies else: -1 -12 3 0 -21 23 1 8 19 -4 8 0 4 0 0 -6
text ends: 43 -7 -12 0 -55 30 -17 1 19 8 12 0 11 0 0 -20
text ends else: -5 -6 7 0 -9 2 -15 -23 9 3 1 0 3 0 0 -6
text first met: 0 -41 58 0 9 19 -39 -20 14 -4 21 0 -10 0 0 -17
text habit: -8 -22 32 0 7 13 -6 -43 9 12 -31 0 1 0 0 7
text hearsay: -25 -24 10 0 8 -10 -2 -12 -22 -18 11 0 -13 0 0 17
text labelled: -59 -13 -17 0 -29 -5 -40 -3 -4 -50 -24 0 32 0 0 -39
text last met: -20 14 -30 0 2 5 37 47 1 -2 13 0 13 0 0 11
text left: -9 -3 -28 0 -8 6 -25 -23 -55 30 25 0 10 0 0 1
text left unsure: -12 8 25 0 -6 0 -7 18 3 -27 1 0 -1 0 0 -17
text length: 12 5 -20 0 4 -12 5 -7 -9 30 -10 0 -11 0 0 28
text long ago: 25 4 18 0 -14 8 -15 -1 13 7 8 0 6 0 0 -25
text met: -19 26 5 0 7 -1 20 16 28 10 -5 0 25 0 0 12
text name left: -24 14 3 0 -2 15 25 -1 -25 26 12 0 14 0 0 -5
text number left: 37 -22 -21 0 18 -1 -39 -3 -47 -9 8 0 -15 0 0 -13
text occasion: 3 -1 -7 0 17 -3 20 -40 -1 4 -19 0 -13 0 0 -13
text one left: 36 -15 -10 0 33 -24 -8 -39 11 -6 24 0 -29 0 0 -6
text opens with a name: 32 -3 2 0 -28 26 5 -4 -32 11 8 0 20 0 0 -26
text order: 39 7 -10 0 -33 -16 26 21 21 0 -17 0 -21 0 0 -2
text past: 24 -1 -40 0 21 -4 0 -19 17 14 10 0 -4 0 0 -37
text person leads: 37 33 -14 0 12 10 -4 4 -43 4 -10 0 3 0 0 -66
text person left: -37 -29 -51 0 -5 2 19 57 -37 8 -31 0 -4 0 0 -51
text personal: 34 0 -20 0 15 -31 11 2 81 64 -24 0 10 0 0 -48
text rare left: -9 -19 10 0 -17 -1 19 -3 -20 15 42 0 10 0 0 21
text running: -46 51 -39 0 20 -25 44 7 13 5 -14 0 -4 0 0 -14
text singles out: 3 -5 6 0 10 -3 18 16 -1 17 -12 0 -26 0 0 25
text topic met: -14 3 27 0 14 -9 32 23 18 1 -22 0 -2 0 0 60
text unsure: 5 21 51 0 27 10 4 35 -5 -31 8 0 3 0 0 -59
-> holding: 19 -151 55 -238 0 -192 56 -175 -221 207 -172 99 0 65 0 0 65
-> conflict: 5 -116 -202 22 0 39 -111 75 26 -113 -11 -77 0 -166 -1 0 242
"""

WITH_MODEL = """
bias: 31 64 64 -9 -4 -8 73 -3 -5 -10 27 47 33 -2 51 -18
both deny: -6 -8 1 21 0 0 14 0 0 0 27 -35 -22 28 -27 59
both unsure: -4 -9 0 2 0 0 -36 0 0 0 -8 6 -2 10 -11 8
clash: 10 43 6 -33 0 0 -30 0 0 0 -51 68 46 -32 25 -53
clash of amount: 3 13 25 -8 0 0 2 0 0 0 -13 17 25 -8 6 -14
clash of denial: -1 -10 0 2 0 0 -8 0 0 0 3 -4 -1 2 -2 7
clash of ending: 1 17 11 2 0 0 -23 0 0 0 4 -5 1 0 1 5
clash of value: 3 0 -30 -17 0 0 -14 0 0 0 -30 39 21 -14 8 -13
clash of word: 5 24 0 -9 0 0 13 0 0 0 -12 15 2 -12 12 -36
clause cosine: -8 -49 -52 14 -1 0 -64 0 0 0 8 -3 -30 37 -32 72
cosine: -3 -24 -51 5 -1 0 -42 0 0 0 2 8 -15 21 -14 36
left cosine: -11 5 14 13 -2 0 -49 0 0 0 -2 10 -38 32 -18 13
none shared: 4 11 0 -1 0 0 -5 0 0 0 3 -1 -14 -4 1 -2
opposed: 21 -38 37 -22 0 0 -15 0 0 0 -5 16 -10 -47 48 -67
other count: 9 35 -1 -6 0 0 37 0 0 0 1 2 18 -14 15 -59
other name: -2 4 33 -5 0 0 -25 0 0 0 -16 18 -4 3 -5 -30
other number: 1 -21 -16 -8 0 0 14 0 0 0 -12 18 -1 -7 2 -68
other person: -6 4 -1 -1 0 0 -43 0 0 0 -14 13 -12 9 -11 -16
other price: 1 1 10 1 0 0 5 0 0 0 3 -4 -4 0 1 0
other single value: 3 -1 -24 -15 0 0 -8 0 0 0 -24 32 17 -13 7 -12
other time: 10 55 -5 -11 0 0 73 0 0 0 -2 7 14 -25 24 -38
other value: 3 10 -14 -18 0 0 -24 0 0 0 -33 39 18 -15 12 -26
part of the statement: -4 -16 -10 9 0 0 -6 0 0 0 7 -11 -7 14 -13 4
said adds: -2 1 25 -2 0 0 8 0 0 0 -4 5 -34 -1 -3 -32
said again: 3 -6 2 -6 0 0 -29 0 0 0 -10 12 11 -6 4 -10
said aligned: -7 -5 -13 13 -7 0 28 0 0 0 -10 24 -6 0 10 -1
said best tokens: 5 -18 -3 -5 0 0 16 0 0 0 3 2 -2 -14 9 -18
said cannot replace: 3 -41 28 5 0 0 42 0 0 0 15 -16 38 -2 12 4
said changed: -5 -12 14 1 0 0 -3 0 0 0 -8 10 24 11 -9 -10
said chief word: -6 6 8 8 -4 0 14 0 0 0 14 12 3 16 8 -9
said clause met: -3 -36 -7 6 0 0 -15 0 0 0 7 -13 19 13 -11 56
said corrects: 0 12 8 -1 0 0 13 0 0 0 -4 5 -41 1 2 -18
said denial met: -5 -9 -4 1 0 0 11 0 0 0 -7 7 33 9 -10 11
said denies: 5 1 3 -5 0 0 27 0 0 0 -7 10 34 -5 4 -17
said denies else: -1 -9 12 3 0 0 17 0 0 0 2 -4 -2 6 22 36
said echoed: -6 -11 -33 -8 2 0 -18 0 0 0 -3 3 24 -17 3 22
said ends: -1 -16 0 8 0 0 -10 0 0 0 15 -17 -2 7 -6 26
said ends else: -1 -15 -4 -1 0 0 -7 0 0 0 -8 8 -5 3 12 -1
said first met: 0 28 8 -1 0 0 -7 0 0 0 -4 11 -11 5 -2 -26
said habit: -8 21 35 7 0 0 23 0 0 0 -1 -2 -88 17 4 -21
said hearsay: -4 -21 5 -1 0 0 -22 0 0 0 -10 9 0 6 -3 -5
said labelled: 18 -17 32 -6 0 0 -49 0 0 0 23 -18 -46 -32 35 27
said last met: 7 -38 -23 7 0 0 16 0 0 0 19 -14 20 1 2 -17
said left: 6 5 26 0 -2 0 -5 0 0 0 -8 14 -10 7 4 -17
said left unsure: -1 21 -3 -2 0 0 -7 0 0 0 -6 6 14 0 1 1
said length: -4 22 19 18 -2 0 14 0 0 0 27 -28 7 23 -12 34
said long ago: 0 -13 2 6 0 0 12 0 0 0 14 -15 2 3 -2 13
said met: 5 -21 -14 3 0 0 0 0 0 0 10 -5 29 1 1 37
said name left: 2 7 16 -2 0 0 17 0 0 0 -4 6 -11 0 -9 -21
said not echoed: 3 17 -4 7 -7 0 8 0 0 0 6 12 12 15 10 -5
said number left: -2 25 11 -9 0 0 17 0 0 0 -3 9 -36 -16 1 -55
said occasion: 7 20 0 1 0 0 25 0 0 0 17 -15 -8 -10 5 -4
said one left: -6 25 17 15 0 0 -10 0 0 0 20 -25 -6 20 -3 -40
said opens with a name: -1 0 14 5 0 0 7 0 0 0 11 -11 -15 3 -5 -6
said order: -1 -2 0 -1 0 0 -8 0 0 0 -5 5 4 2 -1 9
said past: -5 15 4 7 0 0 -2 0 0 0 -5 4 0 22 -1 -20
said person leads: 2 -30 -21 4 0 0 19 0 0 0 13 -13 35 -1 8 4
said person left: 5 -43 3 -6 0 0 27 0 0 0 -4 8 29 -11 17 -18
said personal: -10 13 2 7 -1 0 -4 0 0 0 -6 13 48 26 -6 8
said rare left: 6 -4 -5 -1 -1 0 10 0 0 0 -2 12 -7 4 9 -8
said running: 4 -6 24 -2 0 0 -2 0 0 0 -8 8 -15 2 10 20
said singles out: -3 5 1 2 0 0 -16 0 0 0 0 -1 -5 4 -3 -1
said tokens: 6 -10 -6 -11 0 0 30 0 0 0 -9 28 5 -22 25 -30
said topic met: 2 4 -9 1 0 0 8 0 0 0 5 4 15 -3 7 14
said unsure: -3 30 9 10 0 0 -10 0 0 0 12 -16 11 13 -13 35
said worst token: 4 2 34 6 0 0 -31 0 0 0 26 -24 -33 -4 7 -7
said worst tokens: 2 13 2 4 0 0 -19 0 0 0 13 -3 -3 -2 8 -9
said worst word: 1 7 -16 7 -9 0 -9 0 0 -1 -1 0 27 24 7 5
same amount: 7 -47 27 0 0 0 19 0 0 0 16 -15 3 -12 14 -5
same name: 1 -16 22 -11 0 0 5 0 0 0 -15 18 -18 -11 8 34
same number: 1 -57 -14 5 0 0 7 0 0 0 15 -17 -7 1 -7 33
same person: -5 33 -21 5 0 0 18 0 0 0 -9 5 -2 19 -8 21
same terms: 0 21 0 -4 0 0 -40 0 0 0 -9 11 -50 -2 1 40
same value: 14 -17 -1 -6 0 0 -12 0 0 0 14 -9 -24 -26 29 -2
several shared: 1 29 -3 -10 0 0 -7 0 0 0 -16 23 -12 -10 5 5
shared: -3 5 -23 -13 0 0 -26 0 0 0 -24 26 16 -2 1 14
swap: -6 60 10 -4 0 0 -5 0 0 0 -12 10 -55 5 3 -29
text adds: 3 5 9 6 0 0 16 0 0 0 15 -17 -17 2 6 18
text again: 0 -2 16 4 0 0 -8 0 0 0 7 -8 5 3 -6 12
text aligned: 4 6 -20 13 -5 0 31 0 0 0 33 -1 -1 13 18 3
text best tokens: 10 2 -36 -4 0 0 51 0 0 0 8 -3 -8 -16 18 -13
text changed: 1 11 -29 9 0 0 17 0 0 0 19 -22 10 6 -17 48
text chief word: 10 2 -14 10 -2 0 3 0 0 0 -1 11 7 2 19 0
text clause met: -6 -24 -7 4 0 0 -38 0 0 0 0 -2 -2 14 -15 60
text corrects: -1 0 -3 4 0 0 -11 0 0 0 6 -8 -14 4 3 12
text denial met: 7 -25 8 -12 0 0 -15 0 0 0 -14 19 2 -18 17 -22
text denies: 9 -31 12 -1 0 0 -11 0 0 0 7 -7 -35 -8 9 -7
text denies else: -1 -21 12 6 0 0 -24 0 0 0 14 -15 17 2 -21 12
text echoed: 8 -29 -7 -18 2 0 5 0 0 0 -23 24 -26 -33 11 -15
text ends: 0 -23 16 12 0 0 34 0 0 0 25 -29 -3 6 -4 35
text ends else: 4 14 18 2 0 0 -9 0 0 0 9 -9 8 -3 -16 11
text first met: -6 35 22 6 0 0 -1 0 0 0 -2 0 -9 16 -9 2
text habit: -7 29 1 5 0 0 -6 0 0 0 -4 1 -2 15 -15 -38
text hearsay: -10 -32 0 2 0 0 -27 0 0 0 -6 5 -5 8 -9 -26
text labelled: 8 -16 16 -5 0 0 -57 0 0 0 6 -3 -39 -16 15 57
text last met: 8 -34 11 -8 0 0 4 0 0 0 -3 16 16 -11 14 9
text left: -2 -25 -7 12 -3 0 14 0 0 0 12 -10 28 21 -10 6
text left unsure: 8 8 -4 -5 0 0 19 0 0 0 -1 3 -1 -12 10 1
text length: -9 -2 4 8 -1 0 6 0 0 0 4 -10 20 24 -17 13
text long ago: 4 11 13 5 0 0 26 0 0 0 19 -19 6 -4 6 23
text met: 5 -3 -7 -3 0 0 27 0 0 0 5 1 18 -10 7 24
text name left: 2 -5 6 -1 0 0 -10 0 0 0 -2 3 26 0 0 25
text not echoed: 9 -12 7 13 0 0 37 0 0 -1 14 5 30 17 7 -16
text number left: 4 19 38 3 0 0 1 0 0 0 15 -12 -29 -5 -7 -42
text occasion: 0 33 -3 -5 0 0 -9 0 0 0 -13 15 -4 -1 -3 -16
text one left: 4 32 -18 1 0 0 -7 0 0 0 5 -4 -47 1 0 -19
text opens with a name: 2 -1 -17 1 0 0 10 0 0 0 5 -5 8 -3 -5 18
text order: 2 -36 9 -1 0 0 21 0 0 0 4 -3 -12 -4 17 -29
text past: 1 9 33 2 0 0 36 0 0 0 6 -7 -25 -1 -7 17
text person leads: 6 -3 7 -2 0 0 43 0 0 0 8 -7 -2 -11 11 28
text person left: 7 -53 -8 -14 0 0 50 0 0 0 -17 21 28 -19 20 -3
text personal: -5 40 73 8 0 0 37 0 0 0 13 -15 48 7 -20 27
text rare left: 0 2 4 3 -1 0 4 0 0 0 7 4 14 7 4 -18
text running: -4 16 -6 -2 0 0 5 0 0 0 -4 4 10 0 -4 4
text singles out: 6 7 8 -11 0 0 -9 0 0 0 -12 16 24 -16 14 -36
text tokens: -4 -4 -41 -19 0 0 -26 0 0 0 -32 42 -13 2 10 -4
text topic met: 1 -9 -6 -10 0 0 -4 0 0 0 -17 27 5 -10 9 -4
text unsure: 14 -14 2 -4 0 0 74 0 0 0 13 -9 -16 -20 23 1
text worst token: 3 12 18 4 0 0 14 0 0 0 16 -2 -1 0 13 1
text worst tokens: -2 7 8 10 0 0 -12 0 0 0 5 -2 -5 12 -2 5
text worst word: -3 9 20 13 1 0 -33 0 0 0 2 11 28 38 -25 14
-> holding: -25 -41 -213 -84 50 -7 -3 -199 0 0 0 29 -50 -143 92 -93 114
-> conflict: 13 -10 0 -153 -50 13 -1 -164 0 0 0 -131 142 75 -10 -3 -192
"""
