"""The built-in policies, which `registry` lists. `selection` has what they share."""
