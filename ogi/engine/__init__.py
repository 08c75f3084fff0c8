"""The loop that plays a policy against the true arms. It reads and writes no files."""
