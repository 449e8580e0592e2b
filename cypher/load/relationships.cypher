UNWIND $rows AS row
MATCH (a:<label> {id: row[0]})
MATCH (b:<other> {id: row[1]})
MERGE (a)-[x:<type> <identity>]->(b)
ON CREATE SET x += row[-1]
<compare>
