"""Networks from files, and results to files."""
