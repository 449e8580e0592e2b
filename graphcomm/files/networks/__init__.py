"""Formats made for networks: GraphML, GEXF, Pajek, NetworkX's edge lists, multinet and DBLP."""
