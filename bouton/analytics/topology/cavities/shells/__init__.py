"""The search for the shortest cavities above order 1."""
