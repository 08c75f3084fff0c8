"""Loading and running what users write in Python: policies and worlds."""
