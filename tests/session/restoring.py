"""What the tests of restore and of its backup share."""

import os

from boundtui.session.restore import plan_restore, restore

T = "tests/test_cart.py"
MESS = (
    f"echo staged >> {T}; git add {T}; echo more >> {T}; rm uv.lock; mkdir -p uv.lock/deep; echo x > uv.lock/deep/a;"
    "chmod 700 README.md; ln -sf cart.py shop/pricing.py; echo new > c.py; git add c.py; echo fix >> shop/cart.py"
)


def state(scratch):
    """Every file with its mode, the index, and the refs."""
    files = {
        str(path): (path.lstat().st_mode, os.readlink(path) if path.is_symlink() else path.read_bytes())
        for path in scratch.root.rglob("*")
        if ".git" not in path.parts and not path.is_dir()
    }
    return files, scratch.git("ls-files", "--stage"), scratch.git("for-each-ref")


def plan_all(scratch, **request):
    review = scratch.review(**request)
    return plan_restore(review, review.changes)


def restore_all(scratch, **request):
    plan = plan_all(scratch, **request)
    restore(plan)
    return plan
