"""The four papers' experiments, rerun on public data: ``python -m benchmarks.papers``."""
