MATCH (run:GraphcommRun {label: $label, property: $property, number: $number})
SET run += $record, run.status = 'complete', run.finished = datetime()
