"""The figures, drawn from finished estimates with no need of a screen."""
