"""Loads an installed Hermes plugin and calls it, one line of input per event."""

import json
import os
import runpy
import sys
from types import SimpleNamespace

folder = os.path.dirname(sys.argv[1])
hooks = {}
with open(os.path.join(folder, "..", "..", "config.yaml")) as config:
    if os.path.basename(folder) in config.read():
        runpy.run_path(sys.argv[1])["register"](SimpleNamespace(register_hook=hooks.__setitem__))

for line in sys.stdin:
    call = json.loads(line)
    key = "session_key" if "approval" in call["event"] else "session_id"
    if call["event"] in hooks:
        assert hooks[call["event"]](**{key: call["payload"]["session_id"]}, platform="cli") is None
    print(flush=True)
