"""What a check or a benchmark comes to, as data."""
