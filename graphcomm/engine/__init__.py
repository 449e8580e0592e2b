"""The algorithms that methods are built from. They see only arrays."""
