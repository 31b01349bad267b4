"""Installs the hooks in every Python process of a bot, then imports the real `sitecustomize`."""

import os
import sys

import tulips_hooks

tulips_hooks.install_hooks()
_directory = os.path.dirname(__file__)
sys.path[:] = [entry for entry in sys.path if entry != _directory]
_this_module = sys.modules.pop(__name__)
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules[__name__] = _this_module
