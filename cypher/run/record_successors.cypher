// The other jobs that have recorded some of this run's property names as theirs since it started.
MATCH (ours:GraphcommRun {label: $label, property: $property, number: $number})
MATCH (run:GraphcommRun) WHERE run.started > ours.started AND (run.label <> $label OR run.property <> $property)
UNWIND [name IN run.properties WHERE name IN ours.properties] AS name
RETURN run.label AS label, run.property AS property, collect(DISTINCT name) AS names ORDER BY label, property
