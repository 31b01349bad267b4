"""Whether a player is still the same player, by the files it used and the answers it gives."""
