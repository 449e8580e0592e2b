// Every label and property that graphcomm has left something for. A null parameter matches all.
CALL () {
  MATCH (own:GraphcommRun) RETURN own
  UNION ALL
  MATCH (own:GraphcommUndo) RETURN own
  UNION ALL
  MATCH (own:GraphcommLease) RETURN own
}
WITH DISTINCT own.label AS label, own.property AS property
WHERE any(one IN [] + label WHERE one IN [] + coalesce($label, label)) AND property = coalesce($property, property)
RETURN label, property ORDER BY label, property
