title: Common baselines beside OGI
description: Ten Bernoulli arms with uniform means, as in Baudry, Kaufmann and Maillard (2020).
family: bernoulli
arms: 10
horizon: 1000
runs: 2048
policies:
  - ogi
  - thompson
  - {name: baselines_policies.py:irs_fh, label: IRS.FH}
  - {name: baselines_policies.py:imed, label: IMED}
  - {name: baselines_policies.py:perturbed_history, label: Perturbed history}
  - {name: baselines_policies.py:decaying_epsilon_greedy, label: Decaying ε-greedy}
  - {name: baselines_policies.py:ExploreThenCommit, label: Explore then commit}
  - {name: baselines_policies.py:Exp3, label: EXP3}
  - {name: baselines_policies.py:SuccessiveElimination, label: Successive elimination}
  - {name: baselines_policies.py:softmax, label: Softmax}
  - {name: baselines_policies.py:ucb_v, label: UCB-V}
  - {name: baselines_policies.py:TsallisInf, label: Tsallis-INF}
