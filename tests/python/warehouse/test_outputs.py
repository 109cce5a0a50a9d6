"""What a full disk, or a killed writer, leaves of an output."""

import subprocess
import sys

from titrant.core.files import replacing, write_json

# A limit on the size of a file fails a write as a full disk does.
WRITE_WITH_NO_ROOM = """
import pathlib, resource, sys
from titrant.core.files import write_json

resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
write_json(pathlib.Path(sys.argv[1]), list(range(1000)))
"""


def test_a_full_disk_is_named_and_leaves_the_last_output(tmp_path):
    write_json(path := tmp_path / "results.json", "last good")
    finished = subprocess.run([sys.executable, "-c", WRITE_WITH_NO_ROOM, path], capture_output=True, text=True)
    assert f"TitrantError: Cannot write {path}: File too large." in finished.stderr
    assert path.read_text() == '"last good"\n'
    assert list(tmp_path.iterdir()) == [path]


def test_what_a_killed_writer_left_is_not_added_to(tmp_path):
    (tmp_path / ".table.partial").write_text("half a ")
    with replacing(tmp_path / "table") as scratch, scratch.open("a") as file:
        file.write("row")
    assert (tmp_path / "table").read_text() == "row"
