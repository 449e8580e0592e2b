// The largest communities, each with its term of the modularity and its most prolific members.
// Parameter: $limit.
MATCH (author:Author) WHERE author.community IS NOT NULL
WITH author ORDER BY COUNT { (author)-[:WROTE]->() } DESC, author.id
RETURN author.community AS community,
       count(*) AS size,
       max(author.community_modularity) AS modularity,
       collect(coalesce(author.name, author.id))[..5] AS leading_members
ORDER BY size DESC, community LIMIT $limit
