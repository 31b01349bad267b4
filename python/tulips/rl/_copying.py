"""The meaning of `copy.copy` for an environment."""

import copy
from typing import Self


class DeepCopyMixin:
    """Makes `copy.copy` deep: a shallow copy would share its game with the original."""

    def __copy__(self) -> Self:
        return copy.deepcopy(self)
