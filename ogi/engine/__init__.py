"""The loop that plays a policy against the true arms. It reads and writes no files."""

REVISION = 1  # Raise it when the same seed deals other means or rewards, or they reach a policy otherwise.
