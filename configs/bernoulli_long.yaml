title: Bernoulli arms, long horizon
description: The paper's Figure 3.
family: bernoulli
arms: 3
horizon: 5000
runs: 20000
seed: 0
prior: {alpha: 1, beta: 1}
policies:
  - {name: ogi, lookahead: 1, offset: [50, 100, 150]}
  - ids
  - thompson
  - bayes_ucb
plot: {baseline: Thompson}
