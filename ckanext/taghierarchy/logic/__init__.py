"""Actions, with their auth functions and schemas: the way in for views, helpers and commands."""
