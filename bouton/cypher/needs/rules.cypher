RETURN 'No rules are loaded, and `bouton polarity` has learned none.'
