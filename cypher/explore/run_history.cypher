// The runs that wrote one property of one label, the latest first.
// Parameters: $label, $property.
MATCH (run:GraphcommRun {property: $property}) WHERE $label IN [] + run.label
RETURN run.number AS number, run.status AS status, run.started AS started, run.method AS method,
       run.nodes AS nodes, run.communities AS communities, run.modularity AS modularity, run.moved AS moved
ORDER BY number DESC
