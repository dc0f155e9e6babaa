"""Writes the marks as other programs import them: Canvas, Moodle, and readers of JUnit."""
