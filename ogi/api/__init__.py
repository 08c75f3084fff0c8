"""Kept for the pickles of ogi 0.3.0."""
