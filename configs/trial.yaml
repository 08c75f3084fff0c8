title: A trial of 148 patients
description: After Villar, Bowden and Wason (2015). Arm 0 is the control.
family: bernoulli
horizon: 148
runs: 20000
checkpoints: 1
means: [0.3, 0.3]
sweep:
  means.1: [0.3, 0.5]
estimate: sample  # Its figures show no regret, so twins would only cost time.
policies:
  - {name: uniform, label: Equal randomisation}
  - thompson
  - ucb1
  - ogi
  - ogi_scaled
  - finite_horizon
  - {name: trial_policies.py:ForwardLookingGittins, block: 9, label: Forward-looking Gittins}
plot: {metric: rejects, control: 0, null: {means.1: 0.3}}
