"""Array and sparse matrix operations that do not depend on what the data means."""
