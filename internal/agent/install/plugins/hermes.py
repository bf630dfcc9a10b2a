"""Written by "cmux hooks setup", which replaces any change.

It tells cmux which conversation this terminal shows, and does nothing outside cmux.
"""

import json
import os
import subprocess


def _report(meaning, session_id, **fields):
    cmux = os.path.join(os.environ["CMUX_SESSION_DIR"], "bin", "cmux")
    payload = json.dumps({"session_id": session_id, "pid": os.getpid(), **fields})
    try:
        subprocess.run([cmux, "hooks", "{agent}", meaning], input=payload.encode(), capture_output=True, timeout=3)
    except (OSError, subprocess.SubprocessError):
        pass  # A missing cmux must not disturb the agent.


def register(ctx):
    if not os.environ.get("CMUX_SESSION_DIR"):
        return
    current = None

    # Handlers return None: Hermes adds a returned string to the prompt.
    def on_session(meaning):
        def handle(session_id=None, platform=None, parent_session_id=None, interrupted=False, **_):
            nonlocal current
            # The messaging gateway and subagents send the same events.
            if session_id and platform in ("cli", "tui") and not parent_session_id:
                current = session_id
                _report("idle" if interrupted else meaning, session_id, source="new")

        return handle

    # Approvals name no session id.
    def on_approval(meaning):
        def handle(description=None, **_):
            if current:
                _report(meaning, current, message=description)

        return handle

    ctx.register_hook("on_session_start", on_session("start"))
    ctx.register_hook("on_session_reset", on_session("start"))
    ctx.register_hook("pre_llm_call", on_session("prompt"))
    ctx.register_hook("on_session_end", on_session("done"))  # after every turn, despite its name
    ctx.register_hook("pre_approval_request", on_approval("input"))
    ctx.register_hook("post_approval_response", on_approval("working"))
