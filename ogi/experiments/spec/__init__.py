"""Read and checks specs."""
