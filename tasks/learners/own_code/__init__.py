"""Import the user's own code afresh for each fit, and record what it reads."""
