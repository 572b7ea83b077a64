"""Write files so that a failure leaves earlier ones whole."""

import errno
import os
import uuid
from collections.abc import Mapping
from pathlib import Path


def write_atomically(contents: Mapping[Path, bytes]) -> None:
    """Write every file beside its destination, and move them into place only when all are complete."""
    drafts = {path: path.with_name(f".{path.name}.{uuid.uuid4().hex}") for path in contents}
    try:
        for path, draft in drafts.items():
            if path.is_dir():  # The move would fail after other files had been replaced.
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
            with draft.open("xb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
