"""File access for every command: atomic writes, locks, overwrite checks and versioned JSON."""
