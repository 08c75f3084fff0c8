"""Compilation, random streams and special functions."""
