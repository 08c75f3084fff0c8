"""The Python interface, which `ogi` offers by name."""
