// The properties of a sample of the nodes or relationships of this kind.
MATCH <pattern> WITH x LIMIT 1000
UNWIND keys(x) AS property
RETURN DISTINCT property ORDER BY property
