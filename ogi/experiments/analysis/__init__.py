"""This package makes estimates from stored results."""
