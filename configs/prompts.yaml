title: Choosing among eight prompts on a budget of evaluations
description: Each evaluation marks one answer of one prompt as right or wrong.
family: bernoulli
means: [0.80, 0.74, 0.72, 0.70, 0.66, 0.62, 0.55, 0.50]
horizon: 4000
runs: 4000
checkpoints: 50
metrics: [wrong, p_best]
estimate: sample  # Its figures show no regret, so twins would only cost time.
policies:
  - {name: uniform, label: Equal budgets}
  - thompson
  - top_two
plot: {metric: [wrong, stopping], stop: {p_best: 0.95}}
