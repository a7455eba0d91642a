utf:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    UTF_URL: URL
  before_script:
    - cargo install --locked --git "$UTF_URL" utf-lsp
  script:
    - utf check --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format gitlab --exit-zero >code-quality.json
    - utf check --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
