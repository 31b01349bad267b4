"""Escaping of untrusted text for terminals."""


def escape_control_characters(text: str) -> str:
    """Replace line ends, terminal escape codes and other control characters by Python escapes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
