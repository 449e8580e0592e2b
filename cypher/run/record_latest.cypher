// The latest record of each job that writes this property to any of these labels.
MATCH (run:GraphcommRun {property: $property})
WHERE any(label IN [] + run.label WHERE label IN $labels)
WITH run ORDER BY run.number DESC
WITH run.label AS label, head(collect(run)) AS run
RETURN properties(run) AS record ORDER BY label
