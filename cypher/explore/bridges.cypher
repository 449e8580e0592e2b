// Authors whose co-authors lie in the most other communities.
// Parameter: $limit.
MATCH (author:Author)-[:WROTE]->(:Paper)<-[:WROTE]-(other:Author)
WHERE other.community <> author.community
RETURN author.id AS author,
       author.community AS community,
       count(DISTINCT other.community) AS other_communities,
       count(DISTINCT other) AS co_authors_outside
ORDER BY other_communities DESC, co_authors_outside DESC, author LIMIT $limit
