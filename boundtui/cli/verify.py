"""`boundtui verify`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from boundtui.cli.options import add_judging, request_from
from boundtui.cli.output import explain, json_result, result, wants_colour


def configure(parser: ArgumentParser) -> None:
    add_judging(parser)
    parser.add_argument("--check", metavar="COMMAND", help="the check to run, where no sets declare one")
    parser.add_argument("--hunks", action="store_true", help="undo each source hunk, to see whether a check notices")
    parser.add_argument(
        "--timeout", type=_seconds, metavar="SECONDS", help="for each command; by default, the budget's minutes"
    )
    parser.add_argument(
        "--max-runs", type=_runs, metavar="N", help="the most trees to run beyond the three subjects; by default, 40"
    )
    parser.add_argument("--fresh", action="store_true", help="reuse no receipt, even for an identical tree")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="json puts the receipts on stdout")
    parser.epilog = """\
This runs the change's code, with your rights, in workspaces outside the checkout.
It prints DELIVERED, NEEDS_DECISION or INCOMPLETE; only DELIVERED exits 0.

examples:
  boundtui verify --hunks
  boundtui verify --base main --check 'pytest -q'
  boundtui verify --base origin/main --head agent/fix --format json"""


def run(args: Namespace) -> int:
    from boundtui.cli.progress import progress
    from boundtui.repo.git import open_repo
    from boundtui.reports import outcome
    from boundtui.verdict.judge import judge
    from boundtui.verify.checks import MOST_EXTRA_RUNS, VerifyOptions, verify
    from boundtui.verify.commands import budget_seconds, checks_of, with_check

    review = judge(open_repo(), request_from(args))
    if args.check is not None:
        review = with_check(review, args.check)
    most_runs = MOST_EXTRA_RUNS if args.max_runs is None else args.max_runs
    options = VerifyOptions(seconds=args.timeout, most_extra_runs=most_runs, hunks=args.hunks, fresh=args.fresh)
    with progress() as printer:
        if checks_of(review):
            printer.say("Running the change's code, in workspaces outside the checkout. Ctrl-C cancels.")
            printer.say(f"The budget for extra runs: at most {most_runs}, in {budget_seconds(review) / 60:g} min.")
        verification = verify(review, printer.listener, options)
    if verification.proof:
        explain("\n")  # after the programs' output
    explain(outcome.render(verification, colour=wants_colour()))
    if args.format == "json":
        json_result(outcome.as_json(outcome.as_dict(verification)))
    else:
        result(f"{verification.outcome}\n")
    return 0 if verification.outcome == "DELIVERED" else 1


def _seconds(text: str) -> float:
    try:
        if float(text) > 0:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError("give a number of seconds above 0")


def _runs(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise ArgumentTypeError("give a whole number, 0 or more")
    return int(text)
