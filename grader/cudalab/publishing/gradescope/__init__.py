"""Gradescope's autograder: `package` builds its zip, `runner` runs in its container."""
