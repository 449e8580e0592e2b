// The communities that have no summary, or have changed since it was written. The deepest come first, so that a
// summary can draw on those of its parts. With each summary, SET c.summary_digest = c.digest.
// Parameter: $limit.
MATCH (c:Community) WHERE c.digest <> coalesce(c.summary_digest, '')
RETURN c.id AS community, c.digest AS digest, c.size AS size
ORDER BY c.depth DESC, community LIMIT $limit
