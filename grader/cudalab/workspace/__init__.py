"""A student's own copy of the labs, and what they do in it: check, watch, ask for hints and start over."""
