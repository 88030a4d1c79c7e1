"""oslo.config ignores an option that it does not know, so a typo would go unnoticed in Nova."""

import logging
from pathlib import Path
from typing import Any

from fairhop import settings
from fairhop.errors import FairhopError

__all__ = ["warn_of_unknown_options"]

LOG = logging.getLogger(__name__)


def warn_of_unknown_options(conf: Any, _changed: object = None) -> None:
    """Also serves as a mutate hook, which oslo.config calls on SIGHUP."""
    paths = [Path(file) for file in getattr(conf, "config_file", None) or ()]
    for folder in getattr(conf, "config_dirs", None) or ():
        paths += sorted(Path(folder).glob("*.conf"))
    for path in paths:
        try:
            settings.check_names(path)
        except FairhopError as error:
            LOG.warning("%s", error)
