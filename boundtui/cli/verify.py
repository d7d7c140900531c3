"""`boundtui verify`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from boundtui.cli.options import add_judging, request_from
from boundtui.cli.output import explain, json_result, result, wants_colour


def configure(parser: ArgumentParser) -> None:
    add_judging(parser)
    parser.add_argument(
        "--timeout", type=_seconds, metavar="SECONDS", help="for each command; by default, the budget's minutes"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text", help="json puts the receipts on stdout")
    parser.epilog = """\
This runs the change's code, with your rights, in workspaces outside the checkout.
It prints DELIVERED, NEEDS_DECISION or INCOMPLETE; only DELIVERED exits 0.

examples:
  boundtui verify
  boundtui verify --base origin/main --head agent/fix --format json"""


def run(args: Namespace) -> int:
    from boundtui.cli.progress import progress
    from boundtui.repo.git import open_repo
    from boundtui.reports import outcome
    from boundtui.verdict.judge import judge
    from boundtui.verify.checks import verify
    from boundtui.verify.subjects import checks_of

    review = judge(open_repo(), request_from(args))
    with progress() as printer:
        if checks_of(review):
            printer.say("Running the change's code, in workspaces outside the checkout. Ctrl-C cancels.")
        verification = verify(review, printer.listener, seconds=args.timeout)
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
