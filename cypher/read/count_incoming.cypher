// What expanding along outgoing relationships does not see: those that arrive from other nodes.
UNWIND $page_ids AS page_id
MATCH (target) WHERE id(target) = page_id
WITH target
MATCH (source)-[r:<type>]->(target) WHERE <where> AND <only>
RETURN count(*) AS rows <groupings>
