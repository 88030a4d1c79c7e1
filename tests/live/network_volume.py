"""A volume as Cinder attaches one: ext4 on a block device whose blocks are on another machine.

qemu-nbd serves it. The kernel may have no NBD client, so nbdfuse gives it as a file, and a loop
device makes that a block device. QEMU 7.2's own FUSE export corrupts writes that overlap in time.
"""

import contextlib
import os
import subprocess
from pathlib import Path

_SIZE = 2**34  # The image is sparse.


class NetworkVolume(contextlib.ExitStack):
    """Leaving the context detaches it. The machines must still reach each other then."""

    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self.mount_point = folder / "mounted"

    def attach(self, net, processes, server, client, port):
        """`server` and `client` are machines of `net`, which is a ShapedLinks."""
        self.mount_point.mkdir(parents=True)
        image, remote = self._folder / "image", self._folder / "remote"
        remote.touch()
        with image.open("wb") as file:
            file.truncate(_SIZE)
        # Or the kernel would write the inode tables over the network, in the background.
        _run("mkfs.ext4", "-q", "-T", "largefile", "-E", "lazy_itable_init=0", image)

        def start(node, program, *arguments):
            name, ready = f"{client}-{program}", self._folder / f"{program}.pid"
            # Not `ip netns exec`, whose mounts no other process sees.
            command = ["nsenter", f"--net={net.file(node)}", program, f"--pid-file={ready}"]
            processes.start(name, [*command, *arguments], {"PATH": os.environ["PATH"]})
            self.callback(processes.stop, name)
            processes.wait_for(ready.exists, name)

        at = net.addresses[server]
        start(
            server, "qemu-nbd", f"--bind={at}", f"--port={port}", "-fraw", "--cache=unsafe", image
        )
        start(client, "nbdfuse", "--connections=1", remote, f"nbd://{at}:{port}")
        self.callback(_run, "umount", "--lazy", remote)
        self._device = Path(_run("losetup", "--find", "--show", "--direct-io=on", remote))
        self.callback(_run, "losetup", "--detach", self._device)
        _run("mount", "-o", "noatime", self._device, self.mount_point)
        self.callback(_run, "umount", self.mount_point)

    def limit_write_cache(self, size):
        """Hold back no more written bytes than this. By default it is a share of all memory."""
        folder = Path("/sys/block", self._device.name, "bdi")
        settings = {"max_bytes": int(size), "min_bytes": int(size), "strict_limit": 1}
        for name, value in settings.items():
            kept = folder / name.replace("bytes", "ratio_fine")
            self.callback(kept.write_text, kept.read_text())
            (folder / name).write_text(str(value))

    def empty_cache(self):
        """Write what is held back, and forget all contents, so that reads go to the server."""
        _run("sync", "--file-system", self.mount_point)
        for path in self.mount_point.rglob("*"):
            if path.is_file():
                with path.open("rb") as file:
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _run(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
