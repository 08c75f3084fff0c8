"""`ogi.Bandit` and its saved state."""
