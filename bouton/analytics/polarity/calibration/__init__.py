"""How far scores can be trusted: thresholds, cross-validation and random controls."""
