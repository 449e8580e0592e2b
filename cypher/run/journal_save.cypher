MERGE (undo:GraphcommUndo {label: $label, property: $property, number: $number, part: $part})
SET undo += $fields
