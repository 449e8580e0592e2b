UNWIND $rows AS row
MERGE (n:<label> {id: row[0]})
SET n += row[1]
