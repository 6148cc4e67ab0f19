"""Compares two runs, and says whether the second may pass a gate."""
