"""A recognizer at work in other processes, on a cluster, in tables and in spaCy."""
