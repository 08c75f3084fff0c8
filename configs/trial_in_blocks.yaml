title: A trial of 417 patients, in blocks of 9
description: After Villar, Wason and Bowden (2015). Arm 0 is the control.
family: bernoulli
means: [0.29, 0.458, 0.168, 0.24]
horizon: 417
batch: 9
runs: 2560
checkpoints: 1
estimate: sample  # Its figures show no regret, so twins would only cost time.
policies:
  - {name: uniform, label: Equal randomisation}
  - thompson
  - ogi_scaled
  - {name: trial_policies.py:ForwardLookingGittins, label: Forward-looking Gittins}
  - {name: trial_policies.py:ForwardLookingGittins, protected: true, label: "Forward-looking, control protected"}
plot: {metric: rejects, control: 0}
