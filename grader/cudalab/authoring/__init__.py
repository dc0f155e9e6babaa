"""For those who write labs: starts one, and proves that it works."""
