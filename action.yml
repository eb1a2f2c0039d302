name: poolctl plan
description: Say what a pull request does to a cluster's machines, in one comment, and fail if that is denied.
branding:
  icon: server
  color: blue
inputs:
  arguments:
    description: More arguments for `poolctl plan`, such as `-k clusters/prod`, separated by spaces. Without any, poolctl.yaml is planned.
    default: ""
  deny:
    description: The actions that fail the job. Leave it empty for a comment alone.
    default: roll,delete
  pull:
    description: Whether to fetch the charts that releases name, with `helm pull`. Write false to fetch none.
    default: "true"
  working-directory:
    description: The folder to run in.
    default: .
  name:
    description: Tells this plan's comment from those of other plans of the same pull request.
    default: plan
  token:
    description: A token that may write comments on the pull request. Leave it empty for the job's summary alone.
    default: ${{ github.token }}
  poolctl:
    description: A poolctl to use. Without one, it is built from this action's own source.
    default: ""
outputs:
  status:
    description: poolctl's exit status, which is 0 if the gate passed, 1 if it did not, and 2 after an error.
    value: ${{ steps.plan.outputs.status }}
  report:
    description: The path of the plan, in Markdown.
    value: ${{ steps.plan.outputs.report }}
runs:
  using: composite
  steps:
    - name: Build poolctl
      if: inputs.poolctl == ''
      shell: bash
      run: cd "$GITHUB_ACTION_PATH" && cargo install --locked --path . --root "$RUNNER_TEMP/poolctl"
    - name: Plan against the merge base
      id: plan
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        POOLCTL: ${{ inputs.poolctl }}
        ARGUMENTS: ${{ inputs.arguments }}
        DENY: ${{ inputs.deny }}
        PULL: ${{ inputs.pull }}
      run: '"$GITHUB_ACTION_PATH/integrations/github-plan"'
    - name: Update the comment
      if: inputs.token != ''
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        NAME: ${{ inputs.name }}
        REPORT: ${{ steps.plan.outputs.report }}
      run: '"$GITHUB_ACTION_PATH/integrations/github-comment"'
    - name: Apply the gate
      shell: bash
      env:
        STATUS: ${{ steps.plan.outputs.status }}
      run: exit "$STATUS"
