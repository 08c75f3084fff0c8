"""An environment has the true arms, pays their rewards, and records what a run cost."""
