"""Load and runs the policies and worlds that users write in Python."""
