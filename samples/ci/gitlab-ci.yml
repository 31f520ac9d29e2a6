# Add to .gitlab-ci.yml. It expects fg in the job's image, a runner that allows sampling, and a
# project in which `make` builds ./bench.
performance:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  script:
    - |
      mkdir old && git archive "$CI_MERGE_REQUEST_DIFF_BASE_SHA" | tar -x -C old
      make -C old && make
      fg-diff --run old/bench ./bench --fail-on-regression --report fg-report
  artifacts:
    when: always
    expose_as: Performance report
    paths: [fg-report/]
    reports:
      junit: fg-report/junit.xml
