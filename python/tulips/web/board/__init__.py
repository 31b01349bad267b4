"""The server of `tulips board`."""
