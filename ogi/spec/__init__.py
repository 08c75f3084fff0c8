"""Reading and checking specs."""
