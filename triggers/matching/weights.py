"""Weights for matching by words. `python -m benchmarks.facts.fit_words` writes them.

Each row of the table has a feature's weights for the hidden units, in hundredths. The last two rows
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

TABLE = """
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
