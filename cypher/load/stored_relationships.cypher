UNWIND $rows AS row
MATCH (a:<label> {id: row[0]})
MATCH (b:<other> {id: row[1]})
MATCH (a)-[x:<type> <identity>]->(b)
<compare>
