"""Readers and writers of catalogues, thesauri, tables and backups."""
