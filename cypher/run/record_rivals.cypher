// The other jobs that own some of this run's property names, and whether they have run since it started.
MATCH (ours:GraphcommRun {label: $label, property: $property, number: $number})
MATCH (run:GraphcommRun) WHERE run.label <> $label OR run.property <> $property
WITH ours, run ORDER BY run.number DESC
WITH ours, run.label AS label, run.property AS property, head(collect(run)) AS latest
WITH label, property, [name IN latest.properties WHERE name IN ours.properties] AS names,
     latest.started > ours.started AS ran_since
WHERE size(names) > 0
RETURN label, property, names, ran_since ORDER BY label, property
