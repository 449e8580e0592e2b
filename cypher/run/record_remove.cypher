MATCH (run:GraphcommRun {label: $label, property: $property})
DETACH DELETE run
