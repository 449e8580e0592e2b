// One value of a property, if some node or relationship of this kind has it.
MATCH <pattern> WHERE x.<property> IS NOT NULL
RETURN x.<property> LIMIT 1
