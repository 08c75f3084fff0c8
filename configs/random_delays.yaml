title: Rewards that come out of order
description: After Vernade, Cappé and Perchet (2017). In the last setting, the best arm's rewards are the slowest.
family: bernoulli
means: [0.1, 0.05, 0.03]
horizon: 10000
runs: 500
checkpoints: 1
sweep:
  delay: [0, 500, {mean: 500}, {mean: [1300, 100, 100]}]
policies: [thompson, ogi_scaled, kl_ucb]
plot: {xlabel: "Delay in steps, fixed or geometric"}
