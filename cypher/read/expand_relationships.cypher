UNWIND $page_ids AS page_id
MATCH (source) WHERE id(source) = page_id
WITH source
MATCH (source)-[r:<type>]->(target) WHERE <slice> AND <where> AND <only>
RETURN collect(id(source)) AS first, collect(id(target)) AS second, <weights> AS weight <groupings>
