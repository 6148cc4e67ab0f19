"""Compares two runs, and says whether the second run passes a CI gate."""
