"""Formats made for networks: GraphML, GEXF, GML, JSON, Pajek, Matrix Market, multinet, SIF and edge lists."""
