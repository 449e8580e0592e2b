MATCH (n:(<label>)&(<other>))
RETURN true LIMIT 1
