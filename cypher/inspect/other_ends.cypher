// The labels at the far end of a sample of relationships.
MATCH (:<label>)-[:<type>]-(other)
WITH other LIMIT 100000
RETURN labels(other), count(*)
