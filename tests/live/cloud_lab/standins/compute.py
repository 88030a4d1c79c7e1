"""nova-compute, able to find the driver in this folder."""

from pathlib import Path

from nova.cmd import compute  # First: it sets up Nova's concurrency mode.

# isort: split
import nova.virt
from oslo_config import cfg
from oslo_db import options

if __name__ == "__main__":
    # Nova loads drivers from nova.virt only.
    nova.virt.__path__.append(str(Path(__file__).parent))
    # Else one of Nova's threads registers these at start-up, while another iterates over them.
    cfg.CONF.register_opts(options.database_opts, "database")
    compute.main()
