"""Make estimates from stored results."""
