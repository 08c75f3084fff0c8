title: OGI against the Lai-Robbins bound
description: Theorem 1. On a fixed instance, regret at offset 0 grows as ln T, at no more than the bound's slope in the limit.
family: bernoulli
means: [0.6, 0.5, 0.4]
horizon: 1e6
runs: 250
seed: 0
checkpoints: 100
spacing: log
policies:
  - {name: ogi, offset: 0}
  - bayes_ucb
  - thompson
plot: {log_x: true, bound: true}
