"""Builds, rules, and the hierarchy that is assembled from them."""
