MATCH (run:GraphcommRun {label: $label, property: $property})
WITH run ORDER BY run.number DESC LIMIT 1
RETURN properties(run) AS record
