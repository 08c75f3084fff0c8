"""Estimates from stored results, and advice from counts."""
