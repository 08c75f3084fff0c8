"""Load and run the policies and worlds that users write in Python."""
