"""One module for each file format. `tellapart.read` imports them as it needs them."""
