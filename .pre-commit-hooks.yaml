- id: boundtui
  name: boundtui
  description: In an open session, or under a signed ticket, refuse a commit that changes a file outside the write set.
  entry: python -I -m boundtui hook git
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
