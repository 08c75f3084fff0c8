"""Bernoulli and Gaussian arms: the setting of an experiment, beliefs about arms, and how rewards are drawn."""
