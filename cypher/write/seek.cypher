// Nodes that a label and a key no longer find, by the internal ids that they had.
UNWIND $ids AS wanted
MATCH (n) WHERE id(n) = wanted
WITH n WHERE none(label IN labels(n) WHERE label IN $without)
RETURN collect([elementId(n), id(n), <key>] + [name IN $names | n[name]]) AS rows
