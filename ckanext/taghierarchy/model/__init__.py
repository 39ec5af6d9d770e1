"""The plugin's three tables, and all SQL on them."""
