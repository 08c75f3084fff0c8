title: The ten-armed testbed
description: After Sutton and Barto (2018).
family: gaussian
arms: 10
horizon: 1000
runs: 10000
metrics: [reward, best_arm]
policies:
  - {name: epsilon_greedy, epsilon: [0, 0.01, 0.1]}
  - greedy
  - finite_horizon
plot: {metric: [reward, best_arm]}
