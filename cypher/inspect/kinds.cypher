// The kinds of relationship at a sample of a label's nodes: the labels at both ends, and the type.
MATCH (n:<label>)-[r]-(other:!GraphcommCommunity)
WITH n, r, other LIMIT 100000
RETURN labels(n) AS own, type(r) AS type, labels(other) AS others, count(*) AS rows
