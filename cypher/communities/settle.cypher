// Give community nodes the job's label, and mark or delete those that have ended. The first write locks the node,
// so nothing can be added to it between the test and the deletion.
UNWIND $keys AS key
MATCH (n:GraphcommCommunity {graphcomm_job: $job}) WHERE elementId(n) = key
SET n.ended = true
REMOVE n:$(coalesce(n.graphcomm_label, $label))
SET n:<label>, n.graphcomm_label = $label, n.ended = CASE WHEN n.size IS NULL THEN true END
WITH n WHERE <bare>
DELETE n
RETURN count(*) AS found
