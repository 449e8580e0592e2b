// Where an author who is new since the last run belongs: the share of their co-authorship that each community
// holds, with each venue weighted as that run learned. A venue that it did not know counts for nothing.
// Parameters: $id, $limit.
MATCH (run:GraphcommRun {property: 'community', status: 'complete'}) WHERE 'Author' IN [] + run.label
WITH run ORDER BY run.number DESC LIMIT 1
UNWIND range(0, size(run.views) - 1) AS view
MATCH (author:Author {id: $id})-[:WROTE]->(paper:Paper {venue: run.views[view]})<-[:WROTE]-(other:Author)
WHERE other.community IS NOT NULL AND run.view_factors[view] > 0
WITH other.community AS community, sum(run.view_factors[view] / (COUNT { (paper)<-[:WROTE]-() } - 1)) AS weight
WITH collect([community, weight]) AS candidates, sum(weight) AS total
UNWIND candidates AS candidate
RETURN candidate[0] AS community, candidate[1] / total AS share
ORDER BY share DESC, community LIMIT $limit
