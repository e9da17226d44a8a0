"""From what the user names to a learner that can be fitted."""
