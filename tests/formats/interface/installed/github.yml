# Written by `boundtui install github`. Add no step that checks out or runs the pull request's code:
# here it is only read, as git objects.
name: boundtui

on:
  pull_request_target:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]

permissions:
  contents: read

env:
  BOUNDTUI_SOURCE: "git+https://example.com/team/boundtui@aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
  BOUNDTUI_SETS: "review/session_sets.json"
  BOUNDTUI_LABEL: "ticket:"
  BOUNDTUI_STRICT: "true"

jobs:
  bounds:
    # Named after the base, so that a pass against another branch is not this branch's required check.
    name: bounds against ${{ github.event.pull_request.base.ref }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Install boundtui, before any file of the repository is here
        run: |
          python -I -m venv "$RUNNER_TEMP/boundtui"
          "$RUNNER_TEMP/boundtui/bin/python" -I -m pip install --quiet -- "$BOUNDTUI_SOURCE"

      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0

      - name: Judge the pull request
        shell: bash
        env:
          BASE: refs/remotes/origin/${{ github.event.pull_request.base.ref }}
          HEAD: ${{ github.event.pull_request.head.sha }}
          LABELS: ${{ join(github.event.pull_request.labels.*.name, ',') }}
        run: |
          git fetch --quiet --no-tags --no-recurse-submodules origin "$HEAD"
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
          flags=(--base "$BASE" --head "$HEAD" --format github)
          if [[ -n $sets ]]; then flags+=(--sets "$sets"); fi
          if [[ $BOUNDTUI_STRICT == true ]]; then flags+=(--strict); fi
          "$RUNNER_TEMP/boundtui/bin/python" -I -m boundtui check "${flags[@]}"
