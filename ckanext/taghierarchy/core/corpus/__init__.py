"""Datasets, and their tags and texts as arrays."""
