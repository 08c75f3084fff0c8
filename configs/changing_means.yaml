title: Means that change, with and without forgetting
description: After Garivier and Moulines (2011). The means are drawn afresh every 1,000 steps.
family: bernoulli
arms: 3
horizon: 4000
runs: 1000
world: {name: changing_means_world.py:seasons, period: 1000}
metrics: [best_arm]
policies:
  - thompson
  - {name: thompson, forgetting: [0.003, 0.03]}
  - ucb1
