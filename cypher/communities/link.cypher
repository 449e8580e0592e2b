// Replace the links of each node in one step. A target is the element id of a community node.
UNWIND range(0, size($keys) - 1) AS row
MATCH (n<of_label>) WHERE <key> = $keys[row]
CALL (n) {
  MATCH (n)-[r:IN_COMMUNITY]->(community:GraphcommCommunity {graphcomm_job: $job})
  WHERE r.graphcomm = true OR n:<labels>
  DELETE r
}
CALL (n, row) {
  UNWIND $targets[row] AS target
  MATCH (community:GraphcommCommunity {graphcomm_job: $job}) WHERE elementId(community) = target
  CREATE (n)-[:IN_COMMUNITY {graphcomm: true}]->(community)
}
RETURN count(DISTINCT row) AS found
