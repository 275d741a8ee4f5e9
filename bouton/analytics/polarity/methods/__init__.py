"""The methods that score connections: from expression, from known signs, or from transmitters."""
