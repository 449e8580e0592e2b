// A job is known by its labels, so its records and undo data follow when those change.
MATCH (own:GraphcommRun|GraphcommUndo {label: $label, property: $property})
SET own.label = $renamed
