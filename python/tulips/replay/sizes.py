"""Three classes of field size, which are about equally common among the official fields."""

SIZES = {"small": "under 120 tiles", "medium": "120 to 159 tiles", "large": "160 tiles or more"}


def classify_size(width: int, height: int) -> str:
    """Return the key in `SIZES` for a field."""
    tile_count = width * height
    return "small" if tile_count < 120 else "medium" if tile_count < 160 else "large"
