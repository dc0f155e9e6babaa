"""Builds a submission and runs it, as a whole or a function at a time. It knows nothing of right and wrong results."""
