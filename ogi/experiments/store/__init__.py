"""Stored results: a manifest and the parquet parts that it lists, as docs/results.md describes."""
