"""Draw OGI(1) on one posterior. Run `python index_picture.py FIGURE.png`."""

import sys

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import ogi

ALPHA, BETA = 4, 8
posterior = stats.beta(ALPHA, BETA)
rates = np.linspace(0, 1, 500)
index = ogi.optimistic_index(posterior, discount=0.99)

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
left.plot(rates, posterior.pdf(rates), color="#444444")
left.fill_between(rates, posterior.pdf(rates), where=rates > index, color="#0072B2", alpha=0.4)
marks = [
    ("mean", posterior.mean(), "#444444", "right"),
    ("Gittins", ogi.bernoulli_index(ALPHA, BETA, 0.99, lookahead=np.inf), "#D55E00", "center"),
    ("OGI(1)", index, "#0072B2", "left"),
]
for name, value, colour, side in marks:
    left.vlines(value, 0, 3.2, colour, linestyles="dashed", linewidth=1)
    left.text(value, 3.25, name, color=colour, ha=side)
left.set(xlabel="The arm's mean θ", ylabel="Posterior density", xlim=(0, 1), ylim=(0, 3.6))
left.set_title(f"Beta({ALPHA}, {BETA}) at γ = 0.99", loc="left")

steps = np.geomspace(1, 1000, 30)
discounts = 1 - 1 / steps
right.semilogx(steps, ogi.optimistic_index(posterior, discounts), color="#0072B2", label="OGI(1)")
gittins = ogi.bernoulli_index(ALPHA, BETA, discounts, lookahead=np.inf)
right.semilogx(steps, gittins, color="#D55E00", label="Gittins")
right.axhline(posterior.mean(), color="#444444", linewidth=1, linestyle="dashed", label="mean")
right.set(xlabel="Effective horizon, 1 / (1 - γ)", ylabel="Index")
right.set_title("The index rises with the discount", loc="left")
right.legend(frameon=False)
for axes in (left, right):
    axes.spines[["top", "right"]].set_visible(False)
figure.savefig(sys.argv[1], dpi=170, metadata={"Software": None})
