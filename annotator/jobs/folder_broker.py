"""kombu's filesystem transport, changed so that no reader can see a half-written message."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    # kombu's own two classes name the second argument differently.
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        # Readers take names in order, and only those that end in their queue's name and ".msg".
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.draft")
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            # A full disk would otherwise gain an empty file for every tick of the scheduler.
            draft.unlink(missing_ok=True)


class Transport(filesystem.Transport):
    Channel = Channel
