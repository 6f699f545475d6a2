"""Delimited text: the one scanner, and the tables that it gives."""
