title: Few batches, on four schedules
description: After Gao, Han, Ren and Zhou (2019). The first three schedules are their grids of three batches.
family: gaussian
means: [0.6, 0.5, 0.5]
horizon: 50000
runs: 250
checkpoints: 1
sweep:
  batch:
    - [16667]                 # Arithmetic.
    - [37, 1320, 48643]       # Geometric.
    - [484, 10174, 39342]     # Minimax.
    - {first: 10, growth: 2}  # Thirteen batches.
policies: [thompson, finite_horizon, ucb1]
plot: {xlabel: Sizes of the batches}
