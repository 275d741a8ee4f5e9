RETURN 'No analysis, source or correction wrote the property ' + $property + '.'
