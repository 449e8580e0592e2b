// Unlike collect(n.property), a list comprehension keeps nulls, so the columns stay in step.
MATCH (n:<label>) WHERE <slice> AND <where>
WITH collect(n) AS nodes
RETURN [n IN nodes | id(n)] AS ids <columns>
