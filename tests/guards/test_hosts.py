"""Copilot CLI and Cursor, calling the guard in Claude Code's settings. Neither program is run."""

import json

from tests.hooks import end_call, tool_call, write_call
from tests.repos import CHEAT, FIX

COPILOT = {"timestamp": "2026-01-01T00:00:00Z"}


def test_copilots_calls_are_judged(sealed, hook):
    def call(tool, given):
        return hook("claude", tool_call("claude", sealed.root, tool) | COPILOT | {"tool_input": given})

    for path, code in (("shop/cart.py", 0), ("tests/test_cart.py", 2)):
        assert call("Write", {"path": path, "file_text": ""}).code == code
        assert call("Edit", {"path": path, "old_str": "a", "new_str": "b"}).code == code
        assert call("Edit", f"*** Begin Patch\n*** Update File: {path}\n*** End Patch\n").code == code
        assert call("Edit", {"command": "view", "path": path}).code == 0
    assert call("Read", {"path": str(sealed.root)}).code == 0
    assert "Secret" in json.loads(call("Read", {"path": ".env"}).out)["permissionDecisionReason"]

    sealed.write({"tests/test_cart.py": CHEAT})
    ended = hook("claude", end_call("claude", sealed.root, **COPILOT))
    assert (ended.code, json.loads(ended.out)["decision"]) == (0, "block")


def test_cursors_calls_are_judged(sealed, hook):
    def call(event, **more):
        common = {"conversation_id": "one", "cursor_version": "2.4", "workspace_roots": [str(sealed.root)]}
        return hook("claude", common | {"hook_event_name": event} | more)

    for tool in ("Write", "Delete"):
        assert call("preToolUse", tool_name=tool, tool_input={"file_path": "shop/cart.py"}).code == 0
        refused = call("preToolUse", tool_name=tool, tool_input={"file_path": "uv.lock"})
        assert (refused.code, json.loads(refused.out)["permission"]) == (2, "deny")

    sealed.write({"tests/test_cart.py": CHEAT})
    assert "followup_message" not in call("stop", loop_count=1).out
    assert "D_LEAK" in json.loads(call("stop", loop_count=0).out)["followup_message"]


def test_a_session_in_which_the_guard_never_fired_gets_a_note(shop, hook):
    def is_noted():
        return any("never fired" in note for note in shop.review().notes)

    call = write_call("claude", shop.root, "shop/cart.py")
    shop.run("install", "claude")
    hook("claude", call)  # before the seal, which does not count
    shop.seal()
    assert not is_noted()
    shop.write({"shop/cart.py": FIX})
    assert is_noted()
    hook("claude", call)
    assert not is_noted()
