"""Where tasks run: local threads, or a Dask cluster."""
