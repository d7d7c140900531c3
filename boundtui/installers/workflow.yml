# Written by `boundtui install github`. Add no step that checks out or runs the pull request's code:
# here it is only read, as git objects.
name: boundtui

on:
  pull_request_target:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:

permissions:
  contents: read

env:
  BOUNDTUI_SOURCE: ""
  BOUNDTUI_SETS: ""
  BOUNDTUI_LABEL: ""
  BOUNDTUI_STRICT: "false"
  BOUNDTUI_AUTHORS: ""

jobs:
  bounds:
    # Named after the base, so that a pass against another branch is not this branch's required check.
    # A merge queue gives its base as refs/heads/NAME, which an expression can shorten only for a name that it knows.
    name: >-
      bounds against ${{ github.event.pull_request.base.ref
      || (github.event.merge_group.base_ref == format('refs/heads/{0}', github.event.repository.default_branch)
      && github.event.repository.default_branch)
      || github.event.merge_group.base_ref }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Install boundtui, before any file of the repository is here
        env:
          TOKEN: ${{ secrets.BOUNDTUI_SOURCE_TOKEN }} # only for a private source
        run: |
          source=$BOUNDTUI_SOURCE
          if [[ -n $TOKEN && $source =~ ^(git\+)?https:// ]]; then
            source="${source%%://*}://x-access-token:$TOKEN@${source#*://}"
          fi
          python -I -m venv "$RUNNER_TEMP/boundtui"
          "$RUNNER_TEMP/boundtui/bin/python" -I -m pip install --quiet -- "$source"

      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0

      - name: Judge the pull request
        shell: bash
        env:
          BASE: ${{ github.event.merge_group.base_sha || format('refs/remotes/origin/{0}', github.event.pull_request.base.ref) }}
          HEAD: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
          DEFAULT: refs/remotes/origin/${{ github.event.repository.default_branch }}
          AUTHOR: ${{ github.event.pull_request.user.login }}
          LABELS: ${{ join(github.event.pull_request.labels.*.name, ',') }}
        run: |
          git fetch --quiet --no-tags --no-recurse-submodules origin "$HEAD"
          unjudged=
          if [[ $GITHUB_EVENT_NAME == merge_group ]]; then
            # The pull request passed this check to enter the queue, which knows neither its author nor its labels.
            if [[ -n $BOUNDTUI_AUTHORS$BOUNDTUI_LABEL ]]; then unjudged="it was judged before it was queued"; fi
          elif [[ -n $BOUNDTUI_AUTHORS && ,${BOUNDTUI_AUTHORS,,}, != *",${AUTHOR,,},"* ]]; then
            unjudged="the author is none of BOUNDTUI_AUTHORS"
          fi
          if [[ -n $unjudged ]]; then
            signed_files=$(git diff --name-only --no-renames --diff-filter=A "$BASE...$HEAD" -- review/signed)
            if [[ -z $signed_files ]]; then
              echo "::notice::Not judged: $unjudged, and it carries no signed ticket."
              exit 0
            fi
          fi
          sets=$BOUNDTUI_SETS
          ticket=
          IFS=, read -r -a labels <<<"$LABELS"
          for label in "${labels[@]}"; do
            [[ -n $BOUNDTUI_LABEL && $label == "$BOUNDTUI_LABEL"* ]] || continue
            name=${label#"$BOUNDTUI_LABEL"}
            if [[ -n $ticket || ! $name =~ ^[A-Za-z0-9][A-Za-z0-9._-]*$ ]]; then
              echo "::error::Give the pull request one label $BOUNDTUI_LABEL followed by a ticket's name."
              exit 2
            fi
            ticket=$name
            sets=review/sessions/$ticket.json
          done
          flags=(--base "$BASE" --head "$HEAD" --team-from "$DEFAULT" --format github)
          in_tree() { git cat-file -e "$1:$2" 2>/dev/null; }
          if [[ -n $ticket ]] && in_tree "$DEFAULT" review/team_sets.json && ! in_tree "$BASE" "$sets"; then
            sets=$BOUNDTUI_SETS
            flags+=(--ticket "$ticket") # the label names a signed ticket
          fi
          if [[ -n $sets ]]; then flags+=(--sets "$sets"); fi
          if [[ $BOUNDTUI_STRICT == true ]]; then flags+=(--strict); fi
          "$RUNNER_TEMP/boundtui/bin/python" -I -m boundtui check "${flags[@]}"
