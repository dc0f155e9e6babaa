"""Runs checks: one, many at once, or none if an earlier one still holds."""
