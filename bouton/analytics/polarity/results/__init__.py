"""What a run returns: its tables, its balance of excitation and inhibition, and its summary."""
