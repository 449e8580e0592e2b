// Whether the label is someone else's. The nodes that a removed job left behind have no id, and are no one's.
MATCH (community:<label>)
WHERE NOT community:GraphcommCommunity OR community.graphcomm_job <> $job
RETURN true LIMIT 1
