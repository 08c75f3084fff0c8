title: Heavy-tailed rewards against Gaussian beliefs
description: The noise is Student's t, as in Bubeck, Cesa-Bianchi and Lugosi (2013), but every policy takes it for N(0, 1).
family: gaussian
arms: 10
horizon: 1000
runs: 2000
checkpoints: 1
world: {name: heavy_tails_world.py:student, degrees: 3}
sweep:
  world.degrees: [1.5, 2, 3, 5, 10, 30]
policies: [finite_horizon, ogi, thompson, ucb1]
plot: {log_x: true, xlabel: Degrees of freedom}
