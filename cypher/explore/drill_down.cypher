// The communities directly inside one, the largest first. With the id -1, those at the top of the tree.
// Parameters: $id, $limit.
MATCH (part:Community {parent: $id})
RETURN part.id AS community, part.size AS size, part.leaders AS leaders, part.keywords AS keywords,
       COUNT { (:Community)-[:IN_COMMUNITY]->(part) } AS parts
ORDER BY size DESC, community LIMIT $limit
