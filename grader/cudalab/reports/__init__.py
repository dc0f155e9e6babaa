"""Views of a check's record."""
