"""Statistics for comparing learners."""
