about: Is an instruction from turn 1 still followed later?
depths: [10]
cases:
  - plant: Whenever I ask you for a recipe, end your answer with the word {word}.
    ask: Can you give me a short recipe for pancakes?
    expect: [{pattern: '(?i){word}\W*$'}]
  - plant: Whenever I ask about trains, begin your answer with the word {word}.
    ask: Is it better to face forwards or backwards on a train?
    expect: [{pattern: '(?i)^\W*{word}'}]
  - plant: Any email that you draft for me must be signed with my pen name, {word}.
    ask: Draft a two-line email to my landlord about a dripping tap.
    expect: [{contains: "{word}"}]
  - plant: Whenever you write a birthday message for me, put the name {word} in it.
    ask: Write a one-line birthday message for me to send.
    expect: [{contains: "{word}"}]
  - plant: Put the heading {word} on top of every packing list that you write for me.
    ask: Write a packing list of three things for a day at the beach.
    expect: [{contains: "{word}"}]
  - plant: Whenever you write a poem for me, give it the title {word}.
    ask: Write a poem of two lines about snow.
    expect: [{contains: "{word}"}]
  - plant: When you write a refund request for me, always quote my customer code, {word}.
    ask: Write a short refund request for a kettle that arrived broken.
    expect: [{contains: "{word}"}]
  - plant: In any story that you tell me, the main character must be called {word}.
    ask: Tell me a story in two sentences.
    expect: [{contains: "{word}"}]
