"""`Replay`: a game record that loads, saves and displays itself.

The codecs are imported on first use, because msgspec is slow to import.
"""

import os
from typing import Self

from tulips._storage.atomic import write_atomically
from tulips._storage.checksum import ChecksumFooter
from tulips._storage.reading import read_file
from tulips.replay.record import GameRecord

# A game in which both bots fill standard error with control codes takes 7 MB.
MAX_REPLAY_BYTES = 32 << 20
REPLAY_FOOTER = ChecksumFooter(b',"checksum":"', b'"}')
_NOTEBOOK_HEIGHT_PIXELS = 720


class Replay(GameRecord):
    """A recorded game. In a notebook it is displayed as the viewer."""

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, regular_only: bool = False) -> Self:
        """Read a replay in tulips' or CodinGame's format, and verify its outcome by its moves.

        With `regular_only`, a FIFO or a device raises `ValueError` instead of blocking.
        """
        data = read_file(path, MAX_REPLAY_BYTES, regular_only=regular_only)
        return cls.parse(data, os.fspath(path))

    @classmethod
    def parse(cls, data: bytes | str, name: str = "<replay>") -> Self:
        """As `load`, from the content of a file. Error messages start with `name`."""
        from tulips.replay.loading import decode_replay

        if len(data) > MAX_REPLAY_BYTES:
            raise ValueError(f"{name}: too large: the limit is {MAX_REPLAY_BYTES:,} bytes")
        return cls(*decode_replay(data, name).to_record())

    def to_bytes(self, *, sealed: bool = False) -> bytes:
        """Return the content of the file. With `sealed`, it ends with a checksum.

        Commands overwrite only a replay that has a valid checksum.
        """
        from tulips.replay.format import encode_record

        data = encode_record(self)
        return REPLAY_FOOTER.append_to(data.removesuffix(b"}")) if sealed else data + b"\n"

    def save(
        self, path: str | os.PathLike[str], *, sync: bool = True, sealed: bool = False
    ) -> None:
        """Write `to_bytes` to `path` atomically. With `sync`, flush it to the disk."""
        write_atomically(path, self.to_bytes(sealed=sealed), sync=sync)

    def _repr_html_(self) -> str:
        import html
        import pkgutil

        # The viewer is in a higher layer, so it is resolved by name.
        page = pkgutil.resolve_name("tulips.web.viewer:render_page")(self)
        # The sandbox gives the frame its own origin, which isolates it from the notebook.
        return (
            f'<iframe sandbox="allow-scripts" title="A game of Tulips and Daisies" '
            f'style="width:100%;height:{_NOTEBOOK_HEIGHT_PIXELS}px;border:0" '
            f'srcdoc="{html.escape(page)}"></iframe>'
        )
