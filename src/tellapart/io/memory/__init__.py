"""One module for each library whose objects `as_graphs` takes. None imports its library."""
