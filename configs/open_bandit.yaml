# The priors are those of 80 fashion items in the Open Bandit Pipeline (Saito et al., ZOZO; obp 0.4.1, Apache-2.0).
title: 80 fashion items, in batches
description: Click rates near 0.3%, with priors from the Open Bandit Pipeline (Saito et al., ZOZO; Apache-2.0).
family: bernoulli
prior: open_bandit_priors.csv
horizon: 100000
batch: 5000
runs: 100
seed: 0
checkpoints: 20
policies:
  - ogi
  - finite_horizon
  - ids
  - thompson
  - bayes_ucb
  - greedy
