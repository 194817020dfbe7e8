"""Where the kernel folder is. The extension asks once, as it is imported."""

import os


def kernel_folder() -> bytes:
    """The folder's path, which is empty if there is to be none."""
    named = os.environb.get(b"REDJIT_CACHE_DIR")
    if named is not None:
        return named
    # The XDG rules pass over a relative path. With no home, the tilde stays, and so is one too.
    for caches in (os.environb.get(b"XDG_CACHE_HOME", b""), os.path.expanduser(b"~/.cache")):
        if os.path.isabs(caches):
            return os.path.join(caches, b"redjit")
    return b""
