"""Families, indices, policies and the simulator. Nothing here reads YAML or uses pandas."""
