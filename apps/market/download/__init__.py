"""Real history from public services. Only a host's request runs this: a match never does."""
