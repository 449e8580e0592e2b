// A group that an earlier load put in another view. Merging the two would link strangers.
UNWIND $rows AS row
MATCH (n:<label> {id: row[0]}) WHERE n.<property> <> row[1].<property>
RETURN n.id, n.<property>, row[1].<property> LIMIT 1
