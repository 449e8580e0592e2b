UNWIND $rows AS row
MERGE (x:<label> {id: row[0]})
ON CREATE SET x += row[-1]
<compare>
