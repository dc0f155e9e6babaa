"""Builds what leaves an instructor's machine: the students' handout, and a course platform's autograder."""
