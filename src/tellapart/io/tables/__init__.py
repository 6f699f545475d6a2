"""Tables from files or from memory: their columns, ids, and the roles that columns play."""
