"""A map and a party become a graph, and the graph gives routes."""
