"""A score for each test item."""
