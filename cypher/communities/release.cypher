// What is left of a job that is removed. Its ids will be given out again.
UNWIND $keys AS key
MATCH (n:GraphcommCommunity {graphcomm_job: $job}) WHERE elementId(n) = key
REMOVE n.id, n.graphcomm_job, n.graphcomm_label
RETURN count(*) AS found
