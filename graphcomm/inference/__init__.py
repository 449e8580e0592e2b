"""What is learned from a graph so that users need not tune it, and the consensus that follows from it."""
