"""Three ways to find the arm with the highest index, and `select`, which picks one."""
