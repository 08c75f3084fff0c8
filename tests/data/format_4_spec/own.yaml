family: bernoulli
horizon: 20
checkpoints: 2
runs: 3
sweep:
  means: [[0.6, 0.4], [0.1, 0.11, 0.12, 0.13, 0.14, 0.15, 0.16, 0.17, 0.18, 0.19, 0.2, 0.21, 0.22, 0.23, 0.24]]
policies: [thompson, "mine.py:optimist"]
