// NaN equals nothing, itself included, so it finds no node either. The last test drops a node that was
// deleted under the scan, whose properties read as null.
MATCH (n:<label>) WHERE NOT coalesce(n.<key> = n.<key>, false) AND <where>
WITH id(n) AS suspect
MATCH (still) WHERE id(still) = suspect AND still:<label> AND NOT coalesce(still.<key> = still.<key>, false)
RETURN count(*)
