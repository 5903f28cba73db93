name: specpat
description: Checks requirement catalogs against their SMV models, with annotations and a job summary.
inputs:
  paths:
    description: Catalogs or folders of them, one on each line.
    required: true
  arguments:
    description: Further arguments of `specpat verify`, one on each line, as in `--timeout=60`.
    default: ""
  total-timeout:
    description: The seconds after which the run ends with its reports, and what is still open is `unknown`. Empty for no limit.
    default: "1800"
  reports:
    description: The folder that gets specpat.json, .html, .xml (JUnit) and .sarif.
    default: specpat-reports
runs:
  using: composite
  steps:
    - id: sources
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        sum=$(find Cargo.* src engine patterns templates -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "sum=$sum" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/specpat
        key: specpat-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.sum }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/specpat"
    - id: verify
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGUMENTS: ${{ inputs.arguments }}
        TOTAL_TIMEOUT: ${{ inputs.total-timeout }}
        REPORTS: ${{ inputs.reports }}
      run: |
        echo "$RUNNER_TEMP/specpat/bin" >> "$GITHUB_PATH"
        given=()
        if [ -n "$TOTAL_TIMEOUT" ]; then given+=("--total-timeout=$TOTAL_TIMEOUT"); fi
        while IFS= read -r line; do
          if [ -n "$line" ]; then given+=("$line"); fi
        done <<< "$ARGUMENTS"$'\n--\n'"$PATHS"
        mkdir -p "$REPORTS"
        "$RUNNER_TEMP/specpat/bin/specpat" verify --format github --report "markdown=$GITHUB_STEP_SUMMARY" \
          --report "json=$REPORTS/specpat.json" --report "html=$REPORTS/specpat.html" \
          --report "junit=$REPORTS/specpat.xml" --report "sarif=$REPORTS/specpat.sarif" "${given[@]}"
