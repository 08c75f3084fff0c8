title: Rare successes
description: One reward says little here, so OGI(1) explores too much and scaled OGI does not.
family: bernoulli
means: [0.02, 0.021, 0.022, 0.025]
horizon: 100000
runs: 1700
policies:
  - ogi_scaled
  - ogi
  - thompson
