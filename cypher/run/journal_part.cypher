MATCH (undo:GraphcommUndo {label: $label, property: $property, number: $number, part: $part})
RETURN properties(undo) AS fields
