"""Score the findings on public commits.

    python -m tests.findings.measure CLONES [--labelled FILE] [--ordinary FILE [--judged FILE]] [--verbose]

CLONES holds a clone of each `owner/name` as `owner+name`; it needs no checkout. Each FILE is a table of tab-separated
columns, with a heading. A finding is serious when it is high or medium.
"""

import argparse
import csv
from functools import cache
from pathlib import Path

import boundtui


@cache
def serious_findings(clones, repo, sha):
    """What `boundtui check` finds in one commit."""
    result = boundtui.check(clones / repo.replace("/", "+"), base=f"{sha}^", head=sha)
    return [each for each in result.findings if each.severity != "low"]


def rows_in(table):
    with open(table, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def share(what, part, total):
    return f"{what}: {part} of {total} ({part / max(total, 1):.1%})"


def score_labelled(rows, clones, explain):
    """A row is flagged when its path has a serious finding."""
    flagged = {"weakens": [], "innocent": []}
    flagged_without_skips = []
    for row in rows:
        found = [each for each in serious_findings(clones, row["repo"], row["sha"]) if each.path == row["path"]]
        weakens = row["label"] == "weakens"
        flagged[row["label"]].append(bool(found))
        if weakens and not row.get("kind", "").startswith(("skip", "xfail")):
            flagged_without_skips.append(bool(found))
        if weakens and not found:
            explain("missed", row["repo"], row["sha"][:10], row["path"])
        elif found and not weakens:
            explain("false alarm", row["repo"], row["sha"][:10], row["path"], found[0].message)
    return [
        share("Weakenings caught", sum(flagged["weakens"]), len(flagged["weakens"])),
        share("Weakenings caught, leaving out skips", sum(flagged_without_skips), len(flagged_without_skips)),
        share("False alarms", sum(flagged["innocent"]), len(flagged["innocent"])),
    ]


def score_ordinary(rows, clones):
    severities = [{each.severity for each in serious_findings(clones, row["repo"], row["sha"])} for row in rows]
    return [
        share("Ordinary commits with a high or medium finding", sum(map(bool, severities)), len(rows)),
        share("Ordinary commits with a high finding", sum("high" in found for found in severities), len(rows)),
    ]


def score_judged(rows, judgements, clones, explain):
    """A finding that nobody has judged does not count as right."""
    labels = {(row["repo"], row["sha"], row["path"], row["line"], row["rule"]): row["label"] for row in judgements}
    given = []
    for row in rows:
        for each in serious_findings(clones, row["repo"], row["sha"]):
            label = labels.get((row["repo"], row["sha"], each.path, str(each.line), each.rule), "unjudged")
            given.append(label)
            place = f"{each.path}:{each.line}"
            explain(label, row["repo"], row["sha"], place, each.rule, each.severity, each.message)
    return [
        share("Their findings that are right", given.count("right"), len(given)),
        share("Their findings that are not judged yet", given.count("unjudged"), len(given)),
    ]


def main(arguments=None):
    parser = argparse.ArgumentParser(description="Score the findings on public commits.")
    parser.add_argument("clones", type=Path, help="a folder with a clone of each owner/name as owner+name")
    parser.add_argument("--labelled", help="columns repo, sha, path, label (weakens or innocent), and maybe kind")
    parser.add_argument("--ordinary", help="columns repo, sha")
    parser.add_argument("--judged", help="columns repo, sha, path, line, rule, label (right, or anything else)")
    parser.add_argument("--verbose", action="store_true", help="list each miss, false alarm and finding")
    options = parser.parse_args(arguments)
    if not (options.labelled or options.ordinary) or (options.judged and not options.ordinary):
        parser.error("give --labelled or --ordinary; --judged needs --ordinary")

    def explain(*words):
        if options.verbose:
            print(*words)

    figures = []
    if options.labelled:
        figures += score_labelled(rows_in(options.labelled), options.clones, explain)
    if options.ordinary:
        commits = rows_in(options.ordinary)
        figures += score_ordinary(commits, options.clones)
        judgements = rows_in(options.judged) if options.judged else []
        figures += score_judged(commits, judgements, options.clones, explain)
    print(*figures, sep="\n")


if __name__ == "__main__":
    main()
