title: Regret against the gap
description: After Lattimore (2016). One arm is better than the other four by the gap.
family: gaussian
arms: 5
horizon: 1000
runs: 4000
checkpoints: 1
prior: {mean: 0, sd: 100}
world: {name: gap_world.py:one_best, gap: 1}
sweep:
  world.gap: [0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1, 1.5, 2]
policies: [finite_horizon, ogi, thompson, ucb1]
plot: {xlabel: Gap}
