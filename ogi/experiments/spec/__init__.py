"""This package reads and checks specs."""
