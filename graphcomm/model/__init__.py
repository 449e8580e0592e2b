"""What flows through graphcomm: graphs in, communities out."""
