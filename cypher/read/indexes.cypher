// The indexes that can find a node of the label by the value of one property.
SHOW INDEXES YIELD name, type, entityType, labelsOrTypes, properties, state, owningConstraint
WHERE type = 'RANGE' AND entityType = 'NODE' AND labelsOrTypes = [$label] AND size(properties) = 1
RETURN properties[0] AS property, name, state, owningConstraint IS NOT NULL AS is_unique
