// One batch, sent as a list per property. A null removes the property, and a node that is gone matches nothing.
UNWIND range(0, size($keys) - 1) AS row
MATCH (n<of_label>) WHERE <key> = $keys[row]
SET <assignments>
RETURN count(DISTINCT row) AS found
