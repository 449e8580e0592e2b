// Which of these property names the database has ever seen. For the others there is no need to scan.
CALL db.propertyKeys() YIELD propertyKey
WHERE propertyKey IN $names
RETURN propertyKey
