"""The replies of the actions."""
