"""Simulation studies: from a spec to stored results, tables and figures."""
