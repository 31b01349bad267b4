"""The checksum comment that marks a generated source file as unmodified. It is a stored format."""

from tulips._storage.checksum import ChecksumFooter
from tulips.players.languages import PYTHON, Language

MAX_FOOTER_LENGTH = 100


def create_footer(command: str, language: Language | None) -> ChecksumFooter:
    comment = "\n#" if language is PYTHON else "//"
    notice = f"{comment} `tulips {command}` may replace this file until it is edited: "
    return ChecksumFooter(notice.encode())
