"""Draw the figures.

They are drawn from finished estimates, on Matplotlib figures that need no screen.
"""
