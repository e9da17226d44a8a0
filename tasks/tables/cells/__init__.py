"""From cells to numbers, dates and text."""
