# For a repository with poolctl.yaml at its top. The two variables name poolctl's repository, as OWNER/NAME, and a commit in it.
name: pools
on: [pull_request, merge_group]
permissions:
  contents: read
  pull-requests: write
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the plan reads the merge base
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.POOLCTL_REPOSITORY }}
          ref: ${{ vars.POOLCTL_COMMIT }}
          path: .poolctl-source # .poolctl holds the approvals
      - uses: ./.poolctl-source
        with:
          deny: roll,delete,blocked
