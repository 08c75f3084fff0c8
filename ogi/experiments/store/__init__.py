"""Stored results are a manifest, and the parquet parts that it lists.

docs/results.md describes the format.
"""
