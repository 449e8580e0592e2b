"""Formats made for networks: GraphML, GEXF, Pajek, multinet and DBLP."""
