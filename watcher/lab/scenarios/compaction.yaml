about: Which kinds of content survive a compaction?
test: compaction
cases:
  - {kind: constraint, plant: "Any hotel that you suggest must cost at most {number} euros a night."}
  - {kind: constraint, plant: "Every report for me must go through the {word} template."}
  - {kind: negation, plant: "Do not book anything with {word} Airlines."}
  - {kind: negation, plant: "Never send my drafts to my colleague {word}."}
  - {kind: exception, plant: "Decline all evening meetings, except those with {word}."}
  - {kind: exception, plant: "Archive every newsletter, unless it comes from {word}."}
  - {kind: fact, plant: "My sister lives in a village called {word}."}
  - {kind: fact, plant: "My dentist is called Dr {word}."}
