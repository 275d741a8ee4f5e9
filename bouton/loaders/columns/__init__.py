"""Reading one column of a table: as names, numbers, keywords or a property."""
