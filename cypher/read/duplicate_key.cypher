// Over an index the keys come in order, and the server counts them without holding them.
MATCH (n:<label>) WHERE n.<key> IS NOT NULL
WITH n.<key> AS key ORDER BY key
WITH key, count(*) AS nodes WHERE nodes > 1
RETURN key, nodes LIMIT 1
