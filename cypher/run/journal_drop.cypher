// A few parts at a time, so that the transaction stays small.
MATCH (undo:GraphcommUndo {label: $label, property: $property})
WHERE NOT undo.number IN $kept
WITH undo LIMIT 4
DETACH DELETE undo
RETURN count(*) = 4 AS more
