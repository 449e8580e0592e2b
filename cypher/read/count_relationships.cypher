// Answered from the count store, which knows the label of one end but not of both.
CALL () { MATCH ()-[:<type>]->() RETURN count(*) AS total }
CALL () { MATCH (:<label>)-[:<type>]->() RETURN count(*) AS outgoing }
CALL () { MATCH ()-[:<type>]->(:<label>) RETURN count(*) AS incoming }
RETURN total, outgoing, incoming
