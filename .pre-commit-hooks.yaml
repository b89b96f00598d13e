# Hooks for https://pre-commit.com. docs/ci.md shows how to use them.
#
# Both always run: a commit can break the configuration by deleting a script, or a file that
# instructions import.
- id: whyconf
  name: whyconf
  description: Check the configuration of every coding agent in the project
  language: rust
  entry: whyconf check --all --project-only
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: whyconf-system
  name: whyconf
  description: The same check, with the whyconf that is on PATH
  language: system
  entry: whyconf check --all --project-only
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
