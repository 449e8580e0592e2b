// Neither end is read, not even its label: the client knows which ids are selected.
MATCH (source)-[r:<type>]->(target) WHERE <slice> AND <where> AND <only>
RETURN collect(id(source)) AS first, collect(id(target)) AS second, <weights> AS weight <groupings>
