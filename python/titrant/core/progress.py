"""Where long steps say what they are doing. The command line shows it; as a library titrant is silent."""

import logging

log = logging.getLogger("titrant")
