"""Reads rule files, lays them over one another, and builds a checked pack for each kind."""
