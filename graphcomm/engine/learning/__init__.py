"""What graphcomm learns from the graph so that users need not tune it."""
