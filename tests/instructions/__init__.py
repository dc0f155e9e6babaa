"""Differential tests: seeded programs whose results were recorded on a GPU, replayed on the emulator."""
