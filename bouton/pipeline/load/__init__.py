"""Loading: read the sources, plan the changes to the graph, and apply the plan."""
