title: UCB policies against the Lai-Robbins bound
description: After Garivier and Cappé (2011).
family: bernoulli
means: [0.9, 0.8]
horizon: 20000
runs: 4000
spacing: log
policies: [ucb1, moss, ucb_tuned, kl_ucb, thompson]
plot: {metric: [regret, distribution], log_x: true, bound: true}
