# For a repository with poolctl.yaml at its top. The two variables name poolctl's repository, as a URL, and a commit in it.
plan:
  image: rust:1
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # the plan reads the merge base
  before_script:
    - cargo install --locked --git "$POOLCTL_REPOSITORY" --rev "$POOLCTL_COMMIT" poolctl
  script:
    # A pipeline for the merged result already holds the target branch, and so is planned against that.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    # For a roll that is wanted, run the `poolctl approve` that a denial prints in the log, and commit what it writes.
    - poolctl plan --from-ref "$base" --deny roll,delete,blocked -o markdown > plan.md
  after_script:
    - cat plan.md
  artifacts:
    when: always
    expose_as: plan
    paths: [plan.md]
