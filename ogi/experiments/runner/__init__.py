"""Cut experiments into tasks, and runs those on threads, processes or Dask."""
