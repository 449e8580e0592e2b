MATCH (n:<label>)
UNWIND keys(n) AS name
WITH name WHERE name IN $names
RETURN DISTINCT name
