# Add to .gitlab-ci.yml. When a merge request's checks fail, pawl opens a merge request into it that mends them.
# Set these masked CI/CD variables:
#   ANTHROPIC_API_KEY
#   GITLAB_TOKEN   a project access token with the Developer role and the scopes api and write_repository
pawl:
  image: node:24-trixie # Or any Debian 13 image with Node, git and what your checks need.
  rules:
    # Never for pawl's own branches, and never for a fork.
    - if: $CI_COMMIT_REF_NAME =~ /^pawl(-job)?\//
      when: never
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
  resource_group: pawl-$CI_MERGE_REQUEST_IID
  timeout: 1h
  variables:
    GIT_STRATEGY: clone
    GITLAB_HOST: $CI_SERVER_URL
    PAWL_SOURCE: https://example.com/OWNER/pawl.git # Your copy of pawl,
    PAWL_COMMIT: COMMIT # pinned.
  before_script:
    - apt-get update -qq && apt-get install -qq glab
    - git clone --quiet "$PAWL_SOURCE" /opt/pawl
    - (cd /opt/pawl && git checkout --quiet "$PAWL_COMMIT" && npm ci --include=dev && npm link)
  script:
    - git remote set-url origin "$CI_PROJECT_URL.git"
    - git config "credential.$CI_SERVER_URL.helper" '!f() { echo username=pawl; echo "password=$GITLAB_TOKEN"; }; f'
    # The job's container is the sandbox. A retry of the job has the same name, and goes on with its spend.
    - pawl run "make the checks pass" --in-place --no-sandbox --name "ci-$CI_PIPELINE_ID" --max-cost 5 --max-time 45m --pr
