// One value of a property, if some node or relationship of this kind has it. Empty text is none.
MATCH <pattern> WHERE x.<property> <> ''
RETURN x.<property> LIMIT 1
