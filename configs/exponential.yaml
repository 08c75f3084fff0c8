title: Exponential rewards
description: Each policy uses the inverse gamma posterior of an arm's mean.
family: gaussian
arms: 3
horizon: 200
runs: 2048
world: exponential_model.py:exponential
policies:
  - {name: exponential_model.py:inverse_gamma, rule: ogi, label: OGI(1)}
  - {name: exponential_model.py:inverse_gamma, rule: thompson, label: Thompson}
  - {name: exponential_model.py:inverse_gamma, rule: bayes_ucb, label: Bayes-UCB}
