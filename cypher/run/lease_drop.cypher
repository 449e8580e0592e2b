// Deleting a slot waits for a batch that is just committing under it, and no later batch finds it.
MATCH (lease:GraphcommLease)
WHERE lease.owner IN $owners
WITH lease ORDER BY lease.slot
DELETE lease
