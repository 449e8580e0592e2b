// Renew one slot and keep it locked until the commit. `held` is read after the lock is granted, so a slot that a
// successor deleted meanwhile gives no row.
MATCH (lease:GraphcommLease {owner: $owner, slot: $slot})
SET lease.expires = timestamp() + $milliseconds
WITH lease WHERE lease.held
RETURN lease.slot
