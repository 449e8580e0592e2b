UNWIND $rows AS row
MATCH (a:<label> {id: row[0]})
MATCH (b:<other> {id: row[1]})
MERGE (a)-[r:<type> <identity>]->(b)
SET r += row[2]
