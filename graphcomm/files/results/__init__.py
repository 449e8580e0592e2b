"""Results to files, and their ids back from those files for the next run."""
