"""Best attainable scores, and the checks that together fill a `Report`."""
