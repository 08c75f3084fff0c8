"""What to pull next, from real counts."""
