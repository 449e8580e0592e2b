// Only ever explained, never run.
MATCH <scope> WHERE <where>
RETURN 1
