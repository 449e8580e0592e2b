// Lock every claim, in one order. Cypher has no lock statement, but a write locks its node until the commit.
MATCH (lease:GraphcommLease {label: $label, property: $property, slot: 0})
WITH lease, lease.owner AS owner ORDER BY owner
SET lease.contested = timestamp()
RETURN owner
