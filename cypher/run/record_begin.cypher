// Committed before the first batch. The new record takes over the ownership and the counters, so older ones can go.
MERGE (run:GraphcommRun {label: $label, property: $property, number: $number})
SET run += $record, run.status = 'writing', run.started = datetime() - duration({milliseconds: $elapsed})
WITH run
MATCH (earlier:GraphcommRun {label: $label, property: $property})
WHERE earlier.number = $number - 1 OR earlier.number <= $number - $history
SET earlier.status = CASE earlier.status WHEN 'writing' THEN 'interrupted' ELSE earlier.status END,
    earlier.edge_sample = null, earlier.sampled_views = null, earlier.view_samples = null
WITH earlier WHERE earlier.number <= $number - $history
DETACH DELETE earlier
