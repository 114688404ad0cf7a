"""JupyterLab, as `pgcourse start` sets it up."""

import json
import os
import re
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest
from command.small_course import NAMES, check, save

from pgcourse.command.start import is_edited


@pytest.mark.thorough
def test_the_server_runs_this_python_and_keeps_the_stamp(tmp_path):
    stale = tmp_path / "jupyter" / "kernels" / "python3"
    stale.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "Old", "language": "python"}
    (stale / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    environment = os.environ | dict.fromkeys(folders, str(tmp_path / "jupyter"))
    path = save(Path("my-course", NAMES[0]), check("0.1"), stamped=True)
    command = [sys.executable, "-m", "pgcourse", "start", "--no-browser", "--port=0"]
    with subprocess.Popen(
        [*command, "--allow-root"], env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            log = []
            while not (found := re.search(r"(http://127.0.0.1:\d+)\S+(\?token=\w+)", "".join(log))):
                log.append(server.stderr.readline())
                assert log[-1], "".join(log)

            def ask(method, what, body=None):
                data = None if body is None else json.dumps(body).encode()
                request = urllib.request.Request(
                    f"{found[1]}/api/{what}{found[2]}", data, method=method
                )
                with urllib.request.urlopen(request, timeout=120) as reply:
                    return json.load(reply)

            while server.poll() is None:  # the address is printed just before it answers
                with suppress(urllib.error.URLError):
                    ask("GET", "status")
                    break
                time.sleep(0.1)
            assert ask("POST", "kernels", {})["name"] == "python3"
            model = ask("GET", f"contents/{path.name}")
            path.unlink()
            ask("PUT", f"contents/{path.name}", model)
        finally:
            server.terminate()
    assert "not recognized" not in "".join(log)
    assert not is_edited(path)
