// Answered from the count store, which knows the label of one end but not of both.
CALL () { MATCH ()-[<of_type>]->() RETURN count(*) AS total }
CALL () { MATCH (:<label>)-[<of_type>]->() RETURN count(*) AS outgoing }
CALL () { MATCH ()-[<of_type>]->(:<label>) RETURN count(*) AS incoming }
RETURN total, outgoing, incoming
