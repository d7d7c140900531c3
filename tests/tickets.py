"""A repository whose team signs its tickets."""

from dataclasses import replace
from datetime import UTC, datetime

from boundtui.session.signed_ticket import plan_ticket, sign_ticket
from boundtui.signing.signed_file import new_id, sign_file
from boundtui.signing.ticket import unsigned_ticket
from tests.keys import make_key
from tests.repos import FILES

TEAM_FILE = "review/team_sets.json"
TICKET = {"ticket": "CART-142", "goal": "Apply the discount once", "write": ["shop/cart.py"]}
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def team_sets(*keys, **more):
    return {"read": ["shop/"], "frozen": ["tests/"], "signers": [key.signer for key in keys], **more}


def start_team(scratch, home, **more):
    """Commit FILES and team sets to main. Returns the key of their one signer, which lies in ~/.ssh."""
    lead = make_key(home / ".ssh")
    scratch.commit(FILES | {TEAM_FILE: team_sets(lead, **more)})
    return lead


def open_ticket(scratch, branch="fix", base=None, **keys):
    """Sign TICKET, with any keys replaced, and check its branch out."""
    signed = sign_ticket(scratch.repo, plan_ticket(scratch.repo, TICKET | keys, branch, base=base))
    scratch.git("switch", "-q", branch)
    return signed


def ticket_file(scratch, key, declared_on="main", expires=None, **keys):
    """A ticket that is on no branch yet, signed with any key."""
    unsigned = unsigned_ticket(new_id(), TICKET | keys, scratch.git("rev-parse", declared_on), "fix")
    return sign_file(replace(unsigned, expires=expires or unsigned.expires), key.key, [key.signer])
