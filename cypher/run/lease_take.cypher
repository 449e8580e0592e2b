MATCH (lease:GraphcommLease {owner: $owner})
SET lease.held = true, lease.expires = timestamp() + $milliseconds
