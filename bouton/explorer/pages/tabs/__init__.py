"""The tabs of a cell's or a type's page. Each is a function from its `Subject` to its panels."""
