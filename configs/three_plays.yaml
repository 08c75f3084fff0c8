title: Three plays among ten arms
description: After Komiyama, Honda and Nakagawa (2015), with means of our own.
family: bernoulli
means: [0.7, 0.6, 0.5, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1]
plays: 3
horizon: 5000
runs: 500
spacing: log
policies: [thompson, ogi, kl_ucb, ucb1]
plot: {log_x: true, bound: true}
