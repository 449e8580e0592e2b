OPTIONAL MATCH (via)-[:<type>]-(<variable>:<label>)
