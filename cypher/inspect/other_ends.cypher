// The labels at the far end of a sample of relationships.
MATCH (:<label>)-[:<type>]-(other:!GraphcommCommunity)
WITH other LIMIT 100000
RETURN labels(other), count(*)
