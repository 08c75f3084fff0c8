"""Read and check specs."""
