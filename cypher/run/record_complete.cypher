MATCH (run:GraphcommRun {label: $label, property: $property, number: $number})
SET run += $record, run.status = 'complete', run.finished = datetime()
WITH run
MATCH (earlier:GraphcommRun {label: $label, property: $property})
WHERE earlier.number <= $number - $history
DETACH DELETE earlier
