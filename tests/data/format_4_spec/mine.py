from pathlib import Path


def optimist(arms, t, rng):
    return arms.mean + float(Path("width.txt").read_text()) * arms.sd
