"""The text layer: normalization, script detection, tokenization and stemming."""
