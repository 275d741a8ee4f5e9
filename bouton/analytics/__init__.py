"""Arrays in, results out. Nothing here reads a file or a database."""
