// Nodes that left the selection and lost their key too, so that no batch can name them.
MATCH (n:<label>)
WHERE (<key> IS NULL OR <key> <> <key>) AND any(name IN keys(n) WHERE name IN keys($nulls))
WITH n LIMIT $limit
SET n += $nulls
RETURN count(n) AS cleared
