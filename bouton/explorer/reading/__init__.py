"""Getting answers from the Python interface, in a limited time and without writing."""
