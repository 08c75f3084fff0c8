"""Estimates from stored results."""
