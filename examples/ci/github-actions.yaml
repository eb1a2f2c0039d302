# For a repository with poolctl.yaml at its top. The two variables name poolctl's repository and a commit in it.
name: pools
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      SOURCE: ${{ vars.POOLCTL_REPOSITORY }}
      COMMIT: ${{ vars.POOLCTL_COMMIT }}
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the plan reads the base commit
      - run: cargo install --locked --git "$SOURCE" --rev "$COMMIT" poolctl
      - run: poolctl generate --check --strict
      - run: poolctl parity
      - run: poolctl plan --from-ref "$BASE" --deny roll,delete,blocked -o markdown >> "$GITHUB_STEP_SUMMARY"
