"""What a run will fit, and the account of what it has fitted."""
