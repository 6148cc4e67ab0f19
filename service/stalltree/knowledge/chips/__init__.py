"""Reads hardware files, and chooses the chip for a subject."""
