"""`boundtui declare --branch`: signing a ticket, and renewing one."""

from argparse import Namespace
from functools import cache, partial

from boundtui.cli.output import explain_lines, has_terminal, require_terminal, result
from boundtui.cli.plans import user_agrees
from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.reports.declare import explain_answers, warning_lines
from boundtui.reports.declare_advice import next_action_in_flags
from boundtui.session.declare_flags import BranchFlags, DeclareFlags, empty_ticket
from boundtui.session.renewal import RenewalPlan, plan_renewal, renew
from boundtui.session.repo_files import load_committed_files
from boundtui.session.signed_ticket import base_commit, plan_ticket, sign_ticket, team_for_branch
from boundtui.session.write_set_warnings import WriteSetAdviser
from boundtui.sets.bounds import DEFAULT_SETS_FILE
from boundtui.sets.file import load_sets
from boundtui.sets.location import SetsLocation, locate_sets_file
from boundtui.sets.model import TeamSets
from boundtui.text import some


def declare_branch(repo: Repo, args: Namespace, flags: DeclareFlags) -> int:
    target = BranchFlags(args.branch, args.base, args.key)
    team = team_for_branch(repo, target)
    if args.yes:
        return _sign_without_screen(repo, args, flags, team)
    require_terminal("To sign the ticket without one, add --yes.")
    from boundtui.tui.launch import open_declare

    return open_declare(repo, args.sets, flags, target)


def _sign_without_screen(repo: Repo, args: Namespace, flags: DeclareFlags, team: TeamSets) -> int:
    """No sets file is read unless --sets names it: a signature must not cover what the last ticket left there."""
    if args.sets is None:
        location = SetsLocation.inside(repo.root, DEFAULT_SETS_FILE)
        start = empty_ticket(team)
    else:
        location = locate_sets_file(repo.root, args.sets)
        start = load_sets(location.file, team)
    files = cache(partial(load_committed_files, repo, base_commit(repo, args.base), location, team))
    sets = flags.added_to(start, files)
    if not sets.write:
        explain_lines(["The ticket has no write set.", "Nothing was signed. Next: give --write."])
        result("A_DECLARE_SETS\n")
        return 1

    plan = plan_ticket(repo, sets, args.branch, base=args.base, key=args.key)
    explain_lines(explain_answers(plan.own, plan.answers, plan.survey))
    if plan.answers.verdict:
        action = next_action_in_flags(plan.own, plan.answers, plan.survey, files().names)
        explain_lines([f"Nothing was signed. Next: {action}"])
        result(f"{plan.answers.verdict}\n")
        return 1
    explain_lines(["", f"Writable: {some([*plan.survey.writable, *plan.survey.planned], 8) or 'nothing'}."])
    warnings = WriteSetAdviser(files(), plan.commit).warnings(plan.own, plan.survey.writable)
    explain_lines([*sign_ticket(repo, plan).lines(), *warning_lines(warnings)])
    result("SIGNED\n")
    return 0


def renew_ticket(repo: Repo, args: Namespace, flags: DeclareFlags) -> int:
    plan = plan_renewal(repo, args.branch, base=args.base, key=args.key)
    _require_no_other_change(repo, plan, args.sets, flags)
    explain_lines(plan.lines())
    if not args.yes and not has_terminal():
        raise BoundError("Nothing was renewed: there is no terminal to ask on.", "To renew it, add --yes.")
    if not args.yes and not user_agrees("Renew it?"):
        explain_lines(["Nothing was renewed."])
        return 1
    explain_lines(renew(plan))
    result("RENEWED\n")
    return 0


def _require_no_other_change(repo: Repo, plan: RenewalPlan, given: str | None, flags: DeclareFlags) -> None:
    """The flags that declared the ticket may be given again."""
    if flags.renames(plan.own):
        raise BoundError(
            f"The ticket on {plan.place.branch} is {plan.ticket.name}, not {flags.ticket}.",
            f"Name the branch of {flags.ticket} with --branch NAME.",
        )
    assert plan.own.team
    location = SetsLocation.inside(repo.root, DEFAULT_SETS_FILE)
    files = cache(partial(load_committed_files, repo, plan.ticket.declared_on, location, plan.own.team))
    if given is not None or flags.added_to(plan.own, files).plain() != plan.own.plain():
        raise BoundError(
            "--renew extends the expiry, and changes nothing else.",
            "Leave out the flags that change the sets; or declare a new ticket, without --renew.",
        )
