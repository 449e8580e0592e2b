"""Tables of edges or memberships: text, workbooks and Parquet."""
