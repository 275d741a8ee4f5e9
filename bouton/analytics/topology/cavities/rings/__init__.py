"""The search for the shortest cavities of order 1."""
