// The internal ids of the members and the children of the community n. A user may link other nodes to it.
[(source)-[r:IN_COMMUNITY]->(n) WHERE r.graphcomm = true OR source:<labels> | id(source)]
