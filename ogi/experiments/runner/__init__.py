"""Cut experiments into tasks, and run those on threads, processes or Dask."""
