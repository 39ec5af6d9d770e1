"""Scores of a hierarchy against references."""
