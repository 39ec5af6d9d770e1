"""The boundary with Solr, PostgreSQL and CKAN's own data."""
