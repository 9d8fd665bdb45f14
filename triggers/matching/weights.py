"""The matcher's weights. `python -m benchmarks.facts.fit_matcher` writes this file.

Each row of a table has a feature's weights for the hidden units, in hundredths. The last two rows
weigh a constant and those units.
"""

COMMON_TERMS = {
    0.4: """
avoid back book boss brother car child colleague daughter day eat father first fre friday friend
giv hand hom hour hous keep kid law left lik list liv monday month morn mostly mother need
neighbor night offic own parents partner play read run saturday sister son start stop sunday tak
team tim train use visit want week work writ year
""",
    0.7: """
addres age allergy alon answer ask aunt away baby bak bed bedroom best big bil birthday blood
born box breakfas budget build bus busines buy card cat check church clas class clos club cod
collect com commut company contact cook cost count cousin cut cycl dat desk diet distanc doctor
dog drink driv driver due early end english even ex family favorit fin finish fish fix flat
follow food former fri ful gam garden gav goal gon good gran grandad grandfather grandmother
grew group grow gym half head health heat history hold holiday hospital host househol includ
indoor insuranc january job join jun kg kitchen km landlord languag learn leav lesson licenc
light limit lin listen local long look lunch main manag mar march market marri match max meal
meat medicati meet merg min minut music nephew next niece number old open order paid pas pay
percent pet phon plac plan point post primary privat project put quarter question rais rat
rather recip record red rent reply resident retir rid roommate say school second sel septembe
servic session shar shift ship shop short show sibl sid sign singl sit siz skip sleep smal spac
spend staf stand stay step stor student study styl sugar suggest summer sun support swim target
tax teach teacher term test text thursday ticket til track travel try tue tuesday twin typ uncle
unit universi until veg walk watch wear wed wednesda weekend weight went word
""",
}

WORDS_ONLY = """
bias: 74 96 4 -15 -99 86 52 19 20 -13 -25 -9 -28 -42 -26 -8
both deny: -42 -22 91 1 0 -71 99 11 62 0 0 0 0 4 56 0
both unsure: 19 -2 -3 11 -26 16 5 8 -8 0 0 0 0 -13 22 0
opposed: -9 42 -63 -30 -113 16 -60 -30 -33 0 0 0 0 -33 6 0
other count: 5 96 -46 20 -112 65 42 -4 -103 0 0 0 0 -137 -3 0
other name: -29 1 -76 19 -9 27 -48 -9 -18 0 0 0 0 -44 0 0
other number: -46 -23 -88 18 -59 -55 -28 -11 -27 0 0 0 0 -13 76 0
other price: 13 -36 0 25 -17 11 -1 0 0 0 0 0 0 -12 0 0
other single value: 35 -78 -41 106 -90 54 -64 8 -65 0 0 0 0 -9 10 0
other time: 24 34 -20 -6 -54 69 36 -58 -119 0 0 0 0 -51 0 0
other value: -24 -71 -67 22 79 11 -44 4 5 0 0 0 0 -30 -30 0
part of the statement: -48 -37 0 -13 -54 -50 -51 -70 36 0 0 0 0 4 -26 0
said adds: -13 36 32 -55 -30 3 44 -96 -36 0 0 0 0 -15 -31 0
said changed: -5 4 -43 -2 57 58 -25 -25 15 0 0 0 0 12 27 0
said clause met: -10 -120 33 2 112 -113 29 41 56 -5 0 0 0 42 31 0
said denies: 2 33 23 -1 3 44 -34 -23 -39 0 0 0 0 -66 2 0
said denies else: 58 2 15 -21 4 -11 -19 -3 23 0 0 0 0 18 10 0
said ends: 81 -18 -25 58 79 -49 -7 -12 34 0 0 0 0 -6 -47 0
said first met: 0 34 -2 26 61 44 -6 59 -59 -1 0 0 0 0 -56 0
said habit: 55 44 71 -11 -22 31 -9 -19 6 0 0 0 0 -29 21 0
said hearsay: 34 -40 28 -5 -35 -3 22 -37 18 0 0 0 0 49 39 0
said labelled: -51 -12 77 58 -57 -50 -96 61 47 0 0 0 0 -47 -8 0
said last met: -1 15 -11 -17 8 -26 -37 23 -21 0 0 0 0 -47 11 0
said left: 38 -18 35 -25 -55 29 -10 -34 6 -1 0 -1 0 34 -1 0
said left unsure: 63 -23 29 10 34 -62 5 -23 28 0 0 0 0 9 2 0
said length: -9 26 23 -47 15 -13 61 -21 19 -5 0 0 0 19 -11 0
said long ago: -56 53 -59 -31 -64 -14 -10 44 17 0 0 0 0 19 16 0
said met: -6 22 24 0 -3 -9 -42 1 58 -3 0 0 0 17 12 0
said name left: -20 67 19 48 -1 57 -55 12 -2 0 0 0 0 -46 48 0
said number left: 19 58 -65 21 25 9 -15 57 -16 0 0 0 0 12 10 0
said occasion: -2 48 24 32 48 4 -11 61 -31 0 0 0 0 -51 24 0
said opens with a name: -11 -46 -10 -85 -32 8 23 -17 36 0 0 0 0 -47 -14 0
said order: -32 35 -16 1 62 -13 26 0 -37 0 0 0 0 -10 -7 0
said past: 50 10 7 11 16 -13 -31 39 -45 0 0 0 0 22 -32 0
said person leads: -63 69 -56 -28 -85 69 41 -36 68 0 0 0 0 2 52 0
said person left: -2 30 7 -150 -24 22 -23 -95 -120 0 0 0 0 2 31 0
said personal: 34 1 21 1 22 -21 0 20 -21 -1 0 0 0 -18 -6 0
said rare left: 7 -2 -56 12 -15 -16 -17 -8 11 -1 0 -1 0 52 22 0
said running: -1 -28 -10 18 61 13 33 9 -10 0 0 0 0 91 30 0
said topic met: -6 -33 3 105 -19 29 -37 29 24 -3 0 0 0 2 -3 0
said unsure: 44 0 16 -6 -5 10 27 -26 38 0 0 0 0 34 -24 0
same amount: -82 -14 47 43 -12 -82 49 76 -80 0 0 0 0 13 5 0
same name: -48 11 -27 56 7 -3 23 29 3 0 0 0 0 62 -48 0
same number: 9 -48 9 -12 19 -64 21 -20 20 0 0 0 0 11 21 0
same person: -124 -3 89 35 -42 49 49 -31 13 0 0 0 0 10 -24 0
same value: -83 -17 -1 27 -79 -50 -79 65 21 0 0 0 0 -10 -29 0
shared: 46 -29 -1 49 -12 2 11 -8 0 -2 0 -1 0 -12 32 0
text adds: -36 23 17 -27 -16 9 38 22 36 0 0 0 0 17 36 0
text changed: -120 1 10 -57 86 3 94 18 28 0 0 0 0 -44 34 0
text clause met: -62 -133 48 -41 101 -40 -62 11 69 0 0 0 0 62 60 0
text denies: -4 32 -9 4 -1 26 -31 7 -44 0 0 0 0 35 -26 0
text denies else: 68 -10 19 25 8 -52 8 -75 34 0 0 0 0 27 2 0
text ends: -26 29 6 -51 70 -60 72 -10 -33 0 0 0 0 21 70 0
text first met: -39 18 20 -43 19 108 18 -69 2 0 0 -1 1 -22 -38 0
text habit: 12 35 13 41 55 59 40 12 -39 0 0 0 0 63 -37 0
text hearsay: 9 -49 16 26 -15 16 -11 -44 -5 0 0 0 0 43 19 0
text labelled: -68 -84 0 -7 -44 -17 -7 -31 46 0 0 0 0 18 -40 0
text last met: 6 -22 -17 49 1 -39 8 11 16 -3 0 0 0 47 -16 0
text left: 30 -4 23 -19 -71 -46 -8 8 39 -2 0 -3 0 15 -24 0
text left unsure: 40 -59 1 1 30 -26 -76 40 -3 0 0 0 0 24 80 0
text length: 32 -46 0 9 -17 -7 1 -34 17 -3 0 0 0 12 -12 0
text long ago: 28 35 32 -33 -35 25 20 -6 -9 0 0 0 0 27 3 0
text met: -4 -32 10 14 38 -7 -13 12 6 -1 0 0 0 1 23 0
text name left: -3 -5 27 26 -45 9 52 15 3 0 0 0 0 64 -16 0
text number left: 1 42 -52 9 -86 18 15 -93 62 0 0 0 0 -12 -49 0
text occasion: 7 -23 -9 -22 14 6 27 -93 -33 0 0 0 0 25 48 0
text opens with a name: -20 32 -27 -7 -56 33 -26 53 -14 0 0 0 0 38 95 0
text order: -49 16 -3 52 42 110 -16 -24 13 0 0 0 0 47 -20 0
text past: -3 14 -38 -58 16 -43 27 2 63 0 0 0 0 -80 5 0
text person leads: 11 -13 -82 29 -75 -2 51 44 90 0 0 0 0 41 47 0
text person left: 64 -39 -114 -5 -33 -85 -52 102 -9 0 0 0 0 -6 28 0
text personal: 8 24 28 -158 81 89 81 -5 37 0 0 0 0 -48 48 0
text rare left: -19 21 41 -11 -30 8 23 -35 -46 -1 0 -1 0 -13 -40 0
text running: -9 30 -15 13 20 -40 29 -49 38 0 0 0 0 -62 -41 0
text topic met: 3 4 0 53 5 -16 -17 -32 -55 -1 0 0 0 -28 -6 0
text unsure: 8 66 -42 -30 25 -3 -36 56 15 0 0 0 0 -28 -34 0
two amounts differ: -6 18 0 -13 0 -6 2 0 0 0 0 0 0 -14 0 0
-> holding: 60 -170 74 138 -141 231 -211 -242 -37 106 -5 0 2 0 145 -220 -1
-> conflict: -6 111 -314 -119 216 -147 98 -35 -222 -250 1 -8 -1 0 -101 -77 -5
"""

WITH_MODEL = """
bias: -9 -20 24 -33 32 -11 51 -4 -7 -37 -17 -4 7 -16 -28 59
both deny: 0 37 -1 0 60 0 -31 0 0 -5 0 0 -67 0 0 95
both unsure: 0 -2 -26 0 -27 0 18 0 0 -4 0 0 5 0 0 12
clause cosine: -1 85 -54 -4 -18 -5 -11 0 0 70 -6 0 -57 0 0 -37
cosine: -2 15 -29 0 -56 -3 24 0 0 -15 -2 0 -23 0 0 -47
left cosine: 0 16 -34 -3 -18 -1 -6 0 0 -75 0 0 -35 0 0 -68
opposed: 0 -92 89 0 -11 0 17 0 0 -74 0 0 19 0 0 -94
other count: 0 -134 90 0 12 0 64 0 0 -81 0 0 -6 0 0 54
other name: 0 -20 24 0 -25 0 12 0 0 20 0 0 23 0 0 -12
other number: 0 8 1 0 2 0 47 0 0 -72 0 0 -56 0 0 -15
other price: 0 0 -21 0 -25 0 14 0 0 0 0 0 0 0 0 0
other single value: 0 -111 -64 0 -33 0 133 0 0 -92 0 0 60 0 0 -44
other time: 0 -178 36 0 39 0 57 0 0 -88 0 0 16 0 0 97
other value: 0 14 -35 0 -54 0 16 0 0 -15 0 0 81 0 0 -21
part of the statement: 0 58 -69 0 -17 0 -21 0 0 -86 0 0 -13 0 0 -32
said adds: 0 -74 -23 0 52 0 -64 0 0 -53 0 0 -20 0 0 -9
said aligned: -7 -15 14 -4 8 -2 15 0 0 -36 -3 0 24 0 0 -15
said changed: 0 24 12 0 -3 0 35 0 0 2 0 0 39 0 0 -37
said chief word: -10 0 19 0 22 -2 17 0 0 17 2 0 24 0 0 -7
said clause met: 0 67 -105 0 39 0 3 0 0 96 0 0 -26 0 0 34
said denies: 0 -12 -4 0 18 0 16 0 0 -7 0 0 28 0 0 -62
said denies else: 0 65 6 0 -2 0 28 0 0 6 0 0 6 0 0 25
said echoed: 2 45 18 1 -53 0 -11 0 0 -16 0 0 -18 0 0 -9
said ends: 0 31 -40 0 -89 0 32 0 0 78 0 0 22 0 0 11
said first met: 0 -47 -16 0 34 0 46 0 0 20 0 0 -14 0 0 -8
said habit: 0 -14 19 0 32 0 18 0 0 -44 0 0 -13 0 0 -15
said hearsay: 0 15 -23 0 27 0 -2 0 0 -66 0 0 12 0 0 -31
said labelled: 0 29 -75 0 75 0 -9 0 0 -136 0 0 -20 0 0 -79
said last met: 0 -1 29 0 -31 0 -16 0 0 35 0 0 22 0 0 -4
said left: -1 19 -1 -2 -5 -1 3 0 0 -55 0 0 -11 0 0 19
said left unsure: 0 0 -22 0 24 0 2 0 0 10 0 0 5 0 0 22
said length: 0 18 6 -1 -22 1 -16 0 0 5 0 0 -22 0 0 36
said long ago: 0 -22 66 0 102 0 -46 0 0 -39 0 0 33 0 0 5
said met: 0 3 -33 0 36 0 23 0 0 30 0 0 12 0 0 4
said name left: 0 -36 52 0 9 0 5 0 0 -30 0 0 33 0 0 -26
said not echoed: -5 -3 12 0 43 -4 31 0 0 11 0 0 27 0 0 7
said number left: 0 -59 6 0 51 0 27 0 0 -15 0 0 -15 0 0 21
said occasion: 0 -43 71 0 -6 0 39 0 0 96 0 0 -1 0 0 -1
said opens with a name: 0 33 -24 0 13 0 -29 0 0 -42 0 0 -9 0 0 26
said order: 0 10 36 0 -41 0 11 0 0 45 0 0 1 0 0 -7
said past: 0 -17 -25 0 18 0 18 0 0 2 0 0 0 0 0 -4
said person leads: 0 55 58 0 -34 0 -48 0 0 -154 0 0 61 0 0 42
said person left: 0 7 63 0 -52 0 -10 0 0 -61 0 0 18 0 0 16
said personal: 0 -15 9 0 -17 0 17 0 0 38 0 0 -8 0 0 5
said rare left: -1 35 5 -2 -54 1 -11 0 0 18 0 0 68 0 0 -7
said running: 0 12 -35 0 14 0 -10 0 0 45 0 0 -8 0 0 21
said topic met: 0 -5 -26 0 11 0 37 0 0 15 0 0 -10 0 0 -20
said unsure: 0 28 22 0 -65 0 -42 0 0 14 0 0 -57 0 0 45
said worst word: -4 35 4 0 -58 -7 -29 0 0 -8 0 0 15 0 0 -6
same amount: 0 -54 27 0 15 0 -54 0 0 16 0 0 -34 0 0 27
same name: 0 39 -30 0 17 0 48 0 0 -10 0 0 -31 0 0 2
same number: 0 56 -35 0 7 0 -45 0 0 -31 0 0 -13 0 0 46
same person: 0 63 39 0 -30 0 -19 0 0 -16 0 0 49 0 0 20
same value: 0 -35 -26 0 95 0 21 0 0 -68 0 0 -21 0 0 -58
shared: 0 -15 -26 0 -7 0 67 0 0 -22 0 0 -23 0 0 30
text adds: 0 18 29 0 38 0 -22 0 0 13 0 0 -8 0 0 66
text aligned: -3 -28 61 -7 -3 -2 17 0 0 -31 -3 0 3 0 0 25
text changed: 0 44 29 0 25 0 -36 0 0 20 0 0 -13 0 0 52
text chief word: -3 11 9 -3 -1 -9 30 0 0 4 -1 0 2 0 0 2
text clause met: 0 99 -61 0 8 0 -36 0 0 70 0 0 2 0 0 -30
text denies: 0 -17 10 0 -42 0 -44 0 0 -9 0 0 -29 0 0 21
text denies else: 0 7 26 0 -37 0 -38 0 0 -40 0 0 -41 0 0 -6
text echoed: 1 -3 20 1 -7 2 -8 0 0 -45 0 0 54 0 0 -6
text ends: 0 77 16 0 70 0 -59 0 0 -26 0 0 53 0 0 39
text first met: 0 -27 6 0 17 0 -4 0 0 56 0 0 30 0 0 -8
text habit: 0 -88 -41 0 40 0 1 0 0 27 0 0 -68 0 0 6
text hearsay: 0 -3 -42 0 -18 0 -9 0 0 -42 0 0 -48 0 0 -13
text labelled: 0 76 -69 0 -4 0 -1 0 0 3 0 0 -37 0 0 -15
text last met: 0 11 -46 0 17 0 13 0 0 -4 0 0 5 0 0 -14
text left: 1 47 -28 -3 7 -1 -31 0 0 -37 0 0 1 0 0 17
text left unsure: 0 7 9 0 14 0 11 0 0 57 0 0 69 0 0 -14
text length: 0 55 -20 0 17 -2 -6 0 0 -27 0 0 -5 0 0 33
text long ago: 0 16 30 0 57 0 -10 0 0 -7 0 0 51 0 0 73
text met: 0 23 3 0 15 0 24 0 0 34 0 0 44 0 0 -2
text name left: 0 -6 -32 0 -12 0 -44 0 0 -69 0 0 -3 0 0 14
text not echoed: -5 -39 47 -10 54 -3 19 0 0 -13 0 0 39 0 0 38
text number left: 0 24 112 0 -47 0 75 0 0 -91 0 0 -27 0 0 13
text occasion: 0 -12 6 0 -36 0 1 0 0 8 0 0 17 0 0 19
text opens with a name: 0 -11 -61 0 -3 0 -62 0 0 -33 0 0 6 0 0 14
text order: 0 -21 0 0 32 0 40 0 0 5 0 0 -12 0 0 -39
text past: 0 18 60 0 -29 0 -48 0 0 76 0 0 -1 0 0 83
text person leads: 0 87 9 0 67 0 25 0 0 -97 0 0 -98 0 0 134
text person left: 0 -13 -43 0 41 0 69 0 0 -21 0 0 18 0 0 43
text personal: 0 8 51 0 95 0 2 0 0 111 0 0 110 0 0 68
text rare left: -1 -33 38 0 -19 0 -21 0 0 -23 0 0 -2 0 0 9
text running: 0 -34 17 0 -2 0 5 0 0 20 0 0 -96 0 0 33
text topic met: 0 -17 37 0 -10 0 36 0 0 24 0 0 12 0 0 20
text unsure: 0 -35 25 0 37 0 1 0 0 58 0 0 3 0 0 42
text worst word: 7 14 -10 1 -18 -4 -24 0 0 -34 0 0 -19 0 0 -24
two amounts differ: 0 0 7 0 4 0 0 0 0 0 0 0 0 0 0 6
-> holding: 37 0 157 35 0 59 0 -103 0 0 199 1 0 -217 0 0 -223
-> conflict: -8 0 -187 -215 2 -244 -4 124 0 -2 -152 -7 -1 90 -3 0 -10
"""
