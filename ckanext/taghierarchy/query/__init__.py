"""Request-time reads: search hooks, the facet, filters, visibility and suggestions."""
