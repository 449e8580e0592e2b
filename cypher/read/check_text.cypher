// Only ever explained, never run.
MATCH (n)
RETURN <text>
