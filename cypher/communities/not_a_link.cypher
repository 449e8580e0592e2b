// Holds for every relationship but those that lead into a community node.
(type(r) <> 'IN_COMMUNITY' OR NOT endNode(r):GraphcommCommunity)
