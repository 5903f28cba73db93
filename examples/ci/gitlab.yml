# Copy this into .gitlab-ci.yml, and set SPECPAT_REPOSITORY to the git URL that you get specpat from.
# Four jobs share the catalogs, and the last one joins their results and decides.
stages: [build, verify, report]

specpat:
  stage: build
  image: rust:1.95
  script: cargo install --locked --git "$SPECPAT_REPOSITORY" --root .specpat
  cache: {key: specpat, paths: [.specpat]}
  artifacts: {paths: [.specpat/bin]}

shard:
  stage: verify
  image: rust:1.95
  parallel: 4
  timeout: 30 minutes
  # The total timeout is less than the job's own, so that the results are written.
  script: >-
    .specpat/bin/specpat verify catalog --total-timeout 1200
    --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --report "json=shard-$CI_NODE_INDEX.json"
  allow_failure: {exit_codes: [1, 3]}
  artifacts: {when: always, paths: [shard-*.json]}

requirements:
  stage: report
  image: rust:1.95
  script: .specpat/bin/specpat merge shard-*.json --report junit=specpat.xml --report html=specpat.html
  artifacts:
    when: always
    paths: [specpat.html]
    reports: {junit: specpat.xml}
