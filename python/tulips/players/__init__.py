"""Players: how they are specified, built, identified and run."""
