UNWIND $rows AS row
MATCH (x:<label> {id: row[0]})
<compare>
