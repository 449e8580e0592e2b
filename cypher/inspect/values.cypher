MATCH <pattern>
RETURN DISTINCT x.<property> LIMIT $limit
