"""Joins the analyses of many subjects into one answer: one tree, one ranking and one plan."""
