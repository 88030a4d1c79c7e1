"""nova-compute, able to find the driver in this folder."""

from pathlib import Path

from nova.cmd import compute  # First: it sets up Nova's concurrency mode.

# isort: split
import nova.virt

if __name__ == "__main__":
    # Nova loads drivers from nova.virt only.
    nova.virt.__path__.append(str(Path(__file__).parent))
    compute.main()
