// The labels that community nodes have.
MATCH (community:GraphcommCommunity)
WITH DISTINCT labels(community) AS labels
UNWIND labels AS label
RETURN DISTINCT label
