"""CUDA teaching labs with an autograder."""
