"""Models (preprocessing steps and a test) and the public calls that run them."""
