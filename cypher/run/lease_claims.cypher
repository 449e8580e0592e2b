// Read once the locks are held. Only the server's clock is used, so the clients' clocks need not agree.
MATCH (lease:GraphcommLease {slot: 0})
WHERE lease.owner IN $owners
RETURN lease.owner AS owner, lease.process AS process,
       CASE WHEN lease.held THEN (lease.expires - timestamp()) / 1000.0 ELSE 0 END AS seconds_left
