import errno
from pathlib import Path

import pytest
from kombu import Connection

from annotator.jobs.folder_broker import Transport


def test_a_full_disk_leaves_no_draft_behind_and_spoils_no_other_message(tmp_path, monkeypatch):
    def fail(path, text):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    folders = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(tmp_path))
    with Connection(transport=Transport, transport_options=folders) as connection:
        queue = connection.SimpleQueue("trial")
        for number in range(20):
            queue.put(number)
        before = set(tmp_path.iterdir())
        monkeypatch.setattr(Path, "write_text", fail)
        with pytest.raises(OSError, match="No space"):
            queue.put(20)
        assert set(tmp_path.iterdir()) == before
        assert [queue.get_nowait().payload for _ in range(20)] == list(range(20))
