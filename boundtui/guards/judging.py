"""The verdict on an open session, for the guards that judge all of it."""

from boundtui.guards.sessions import OpenSession
from boundtui.repo.git import open_repo
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review


def judge_session(session: OpenSession) -> Review:
    repo = open_repo(session.root)
    if session.seal:
        return judge(repo, Request())
    from boundtui.verdict.checked_out_ticket import checked_out_ticket

    ticket = checked_out_ticket(repo)
    return judge(repo, ticket.request if ticket else Request())
