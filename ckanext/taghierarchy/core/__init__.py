"""The algorithms and file formats. Nothing here imports CKAN."""
