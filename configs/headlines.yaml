title: Testing four headlines, a batch at a time
description: The rule of ogi next, on click rates fitted to the Upworthy Research Archive (Matias and others 2021).
family: bernoulli
arms: 4
horizon: 14000
batch: 1000
runs: 4000
checkpoints: 14
world: headlines_world.py:headlines
policies:
  - {name: finite_horizon, prior: fitted}
  - thompson
  - greedy
  - ogi
  - {name: uniform, label: Even split}
plot: {baseline: Thompson}
