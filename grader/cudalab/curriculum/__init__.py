"""Labs and courses, as their files define them."""
