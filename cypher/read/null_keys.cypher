// Empty text is no key. NaN equals nothing, itself included, so it finds no node either. The last test drops a
// node that was deleted under the scan, whose properties read as null.
MATCH (n:<label>) WHERE NOT coalesce(n.<key> = n.<key> AND n.<key> <> '', false) AND <where>
WITH id(n) AS suspect
MATCH (n) WHERE id(n) = suspect AND n:<label> AND NOT coalesce(n.<key> = n.<key> AND n.<key> <> '', false)
RETURN count(*)
