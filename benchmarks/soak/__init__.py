"""A long mixed live load that looks for leaks and drift: `python -m benchmarks.soak`."""
