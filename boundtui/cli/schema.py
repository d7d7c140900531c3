"""`boundtui schema`."""

import json
from argparse import ArgumentParser, Namespace

from boundtui.cli.output import json_result


def configure(parser: ArgumentParser) -> None:
    parser.epilog = """\
example:
  boundtui schema > review/sets.schema.json    then, in the sets file: "$schema": "sets.schema.json\""""


def run(args: Namespace) -> int:
    from boundtui.sets.model import Sets

    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Sets.model_json_schema()}
    schema["title"] = "boundtui sets"
    json_result(json.dumps(schema, indent=2) + "\n")
    return 0
