title: Gaussian arms, long horizon
description: The paper's Figure 2.
family: gaussian
arms: 3
horizon: 5000
runs: 20000
seed: 0
prior: {mean: 0, sd: 1}
noise_sd: 1
policies:
  - {name: ogi, lookahead: 1, offset: [50, 100, 150]}
  - ids
  - thompson
  - bayes_ucb
plot: {baseline: Thompson}
