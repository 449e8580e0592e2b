// Authors who keep other company at a second venue. Each view numbers its communities by itself, so ids are not
// compared: an author moves if a larger part of their community at $first stays together elsewhere at $second.
// Parameters: $first and $second (names of views), $limit.
MATCH (author:Author)
WITH author, author['community_in_' + $first] AS first, author['community_in_' + $second] AS second
WHERE first IS NOT NULL AND second IS NOT NULL
WITH first, second, collect(author.id) AS authors
WITH first, collect({second: second, authors: authors}) AS parts, max(size(authors)) AS largest
UNWIND parts AS part
WITH first, part, largest WHERE size(part.authors) < largest
UNWIND part.authors AS author
RETURN author, first AS first_community, part.second AS second_community, largest AS stayed_together
ORDER BY stayed_together DESC, author LIMIT $limit
