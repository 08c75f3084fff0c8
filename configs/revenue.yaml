title: Revenue per visitor, with a fitted noise sd
description: Most visitors spend nothing. One policy wrongly keeps the defaults, an sd of 1 and a N(0, 1) prior.
family: gaussian
arms: 4
horizon: 20000
runs: 2000
world: revenue_world.py:shop
policies:
  - {name: empirical_bayes, noise_sd: fitted}
  - {name: ogi, noise_sd: fitted}
  - {name: thompson, noise_sd: fitted}
  - {name: thompson, label: "Thompson, defaults"}
