// A page holds shared nodes, so each one's values are read once, and in one transaction with its members.
UNWIND $page_ids AS page_id
MATCH (via) WHERE id(via) = page_id
WITH via WHERE via:<via>
<neighbours>
WITH DISTINCT via, <view> AS page_view, <group> AS page_group WHERE <only>
MATCH (via)-[r:<type>]-(n) WHERE <slice> AND <where>
RETURN collect(id(n)) AS first, collect(id(via)) AS second, <weights> AS weight <groupings>
