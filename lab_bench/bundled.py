"""Where the data folders that ship with the package are."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def bundled(folder: Literal["configs", "sandbox", "scorers", "tasks"]) -> Path:
    """The folder inside an installed wheel, or at the top of a checkout."""
    installed = _PACKAGE / "data" / folder
    return installed if installed.is_dir() else _PACKAGE.parent / folder
