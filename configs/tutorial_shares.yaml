title: Greedy gets stuck, and Thompson sampling does not
description: After Russo, Van Roy, Kazerouni, Osband and Wen (2018).
family: bernoulli
means: [0.9, 0.8, 0.7]
horizon: 1000
runs: 10000
metrics: [pulls]
estimate: sample  # Its figures show no regret, so twins would only cost time.
policies: [greedy, thompson]
plot: {metric: pulls}
