// The shared nodes that a page of selected nodes reach.
UNWIND $page_ids AS page_id
MATCH (n) WHERE id(n) = page_id
WITH n
MATCH (n)-[r:<type>]-(via:<via>) WHERE <slice>
RETURN collect(id(via))
