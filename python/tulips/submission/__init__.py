"""Preparing a bot for CodinGame: joining a project into one file, and checking it."""
