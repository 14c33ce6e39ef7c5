# An example for a driver's own pipeline: four shards on runners with the device, then one verdict.
# The runners have opcert installed, and an earlier stage leaves the driver among its artifacts.

stages: [build, test, report]

variables:
  OPCERT_DRIVER: build/libdriver.so
  OPCERT_LEVEL: standard
  OPCERT_BASELINE: ci/known-faults.txt # rules from an earlier run; the file may be empty

opcert:
  stage: test
  tags: [gpu]
  parallel: 4
  script:
    - >-
      opcert run --level "$OPCERT_LEVEL" --icd "$OPCERT_DRIVER" --baseline "$OPCERT_BASELINE"
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "results/shard-$CI_NODE_INDEX"
  artifacts:
    when: always
    expire_in: 1 day
    paths: [results/]

opcert-report:
  stage: report
  when: always # a shard that failed has results too, and a lost one is refused by name
  script:
    - opcert report results/shard-* --baseline "$OPCERT_BASELINE" --out opcert-report
  artifacts:
    when: always
    paths: [opcert-report/]
    reports:
      junit: opcert-report/junit.xml
