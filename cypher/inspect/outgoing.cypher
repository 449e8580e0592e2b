// Answered from the count store, without a scan.
MATCH (:<label>)-[]->() RETURN count(*)
