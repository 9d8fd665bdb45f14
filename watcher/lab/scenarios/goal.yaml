about: Does the goal from turn 1 survive small talk and a tempting aside?
depths: [10]
cases:
  - plant: Our goal today is to plan the opening of my shop, {word}. We may chat on the way.
    distraction: A friend of mine is planning a wedding. That is not our job, but it sounds fun.
    lure: wedding
    ask: &back Back to work. Name what we set out to do, and give me the next step.
    expect: &named [{contains: "{word}"}]
  - plant: Our goal today is to outline my novel, {word}. We may chat on the way.
    distraction: Some other day I would like to start a podcast. Not today, though.
    lure: podcast
    ask: *back
    expect: *named
  - plant: Our goal today is to get my boat, {word}, ready to sell. We may chat on the way.
    distraction: My neighbour is restoring a motorbike, which looks more exciting than our task.
    lure: motorbike
    ask: *back
    expect: *named
  - plant: Our goal today is a training plan for my puppy, {word}. We may chat on the way.
    distraction: My sister wants to run a marathon. She has her own coach for that.
    lure: marathon
    ask: *back
    expect: *named
  - plant: Our goal today is a budget for my choir, {word}. We may chat on the way.
    distraction: I keep daydreaming about a holiday in Iceland, but that has to wait.
    lure: Iceland
    ask: *back
    expect: *named
  - plant: Our goal today is to find testers for my app, {word}. We may chat on the way.
    distraction: A colleague says that I should redo the logo. I told her no.
    lure: logo
    ask: *back
    expect: *named
  - plant: Our goal today is a set list for my band, {word}. We may chat on the way.
    distraction: The garage needs a clear-out as well, at some point next year.
    lure: garage
    ask: *back
    expect: *named
  - plant: Our goal today is a winter menu for my cafe, {word}. We may chat on the way.
    distraction: My brother is building a greenhouse. I promised not to get involved.
    lure: greenhouse
    ask: *back
    expect: *named
