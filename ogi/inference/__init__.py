"""The posterior of real arms given their counts, for advice and for the live bandit."""
