"""From a graph and options to a result: the part that is the same for every method."""
