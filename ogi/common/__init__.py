"""Errors, limits, validation, tables and figure style, shared by everything else."""
