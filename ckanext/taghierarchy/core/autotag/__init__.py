"""Tags for datasets that have none: a proposed vocabulary, and the preselection of tags.

A *term* is a tag that no dataset need have yet. Only `extraction` uses the embedding model.
"""
