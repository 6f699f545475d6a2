"""The `Report` value and its terminal, JSON and HTML forms. Nothing is computed here."""
