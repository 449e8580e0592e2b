// The values of each property on a sample. Of a long list, such as an embedding, the start is enough.
MATCH <pattern> WITH x LIMIT 200
UNWIND keys(x) AS property
WITH property, x[property] AS value
RETURN property, collect(CASE WHEN value IS :: LIST<ANY> THEN value[..3] ELSE value END) ORDER BY property
