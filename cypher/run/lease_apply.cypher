// Announce a claim on the lease. Slot 0 is the one that is renewed and contested; each of the others serves one
// writer thread, so that the threads do not wait for each other's lock.
UNWIND range(0, $writers) AS slot
MERGE (lease:GraphcommLease {owner: $owner, slot: slot})
ON CREATE SET lease.label = $label, lease.property = $property, lease.process = $process, lease.held = false
