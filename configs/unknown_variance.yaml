title: Normal rewards of unknown variance
description: Each policy uses the Student's t posterior of a normal-gamma prior.
family: gaussian
arms: 3
horizon: 200
runs: 2048
world: unknown_variance_model.py:normal_gamma
policies:
  - {name: unknown_variance_model.py:student, rule: ogi, label: OGI(1)}
  - {name: unknown_variance_model.py:student, rule: thompson, label: Thompson}
  - {name: unknown_variance_model.py:student, rule: bayes_ucb, label: Bayes-UCB}
