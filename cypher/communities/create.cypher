// If a lost answer makes this run twice, the second node stays empty, and `settle` deletes it.
UNWIND $ids AS id
CREATE (:GraphcommCommunity:<label> {id: id, graphcomm_job: $job, graphcomm_label: $label})
RETURN count(*) AS found
