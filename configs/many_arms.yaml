title: With many arms, greedy is hard to beat
description: After Bayati, Hamidi, Johari and Khosravi (2020). The prior has the true distribution's mean and sd.
family: gaussian
truth: {alpha: 1, beta: 1}
prior: {mean: 0.5, sd: 0.29}
horizon: 20000
runs: 20
checkpoints: 1
sweep:
  arms: [30, 100, 300, 1000, 3000]
policies:
  - {name: epsilon_greedy, epsilon: 0, label: Greedy after one pull of each}
  - greedy
  - thompson
  - ucb1
  - finite_horizon
plot: {xlabel: Arms}
