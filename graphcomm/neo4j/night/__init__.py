"""What a night writes, and when it is refused: array code that knows neither the driver nor Cypher."""
