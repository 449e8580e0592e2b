"""What flows through graphcomm, as plain arrays: graphs in, and partitions with lasting ids out."""
