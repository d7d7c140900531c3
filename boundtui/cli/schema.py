"""`boundtui schema`."""

import json
from argparse import ArgumentParser, Namespace

from boundtui.cli.output import json_result


def configure(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--team", action="store_true", help="the schema of review/team_sets.json")
    which.add_argument("--beside-team", action="store_true", help='that of a ticket beside it, which needs no "frozen"')
    parser.epilog = """\
example:
  boundtui schema > review/sets.schema.json    then, in the sets file: "$schema": "sets.schema.json\""""


def run(args: Namespace) -> int:
    from boundtui.sets.schema import TeamSchema, TicketSchema

    model = TeamSchema if args.team else TicketSchema
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **model.model_json_schema()}
    schema["title"] = "boundtui team sets" if args.team else "boundtui sets"
    if not args.team and not args.beside_team:
        schema["required"] = ["write", "frozen"]
    json_result(json.dumps(schema, indent=2) + "\n")
    return 0
