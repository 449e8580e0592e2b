// The others in one author's community, those with whom they wrote most first.
// Parameters: $id, $limit.
MATCH (author:Author {id: $id})
MATCH (peer:Author {community: author.community}) WHERE peer <> author
RETURN peer.id AS peer,
       COUNT { (author)-[:WROTE]->(:Paper)<-[:WROTE]-(peer) } AS joint_papers,
       peer.community_confidence AS confidence
ORDER BY joint_papers DESC, peer LIMIT $limit
