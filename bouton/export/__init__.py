"""Writing selections, results and the rows of queries to files."""
