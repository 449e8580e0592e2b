// Lock every claim on any of the labels, in one order. Cypher has no lock statement, but a write locks its node until the commit.
MATCH (lease:GraphcommLease {property: $property, slot: 0})
WHERE any(label IN [] + lease.label WHERE label IN $labels)
WITH lease, lease.owner AS owner ORDER BY owner
SET lease.contested = timestamp()
RETURN owner
