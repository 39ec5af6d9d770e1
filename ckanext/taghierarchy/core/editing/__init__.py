"""Edits: a curator's operations on concepts, each of which compiles to a batch of rules."""
