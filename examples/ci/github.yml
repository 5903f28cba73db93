# Copy this to .github/workflows/, and put the repository that you get specpat from in place of OWNER/specpat.
name: requirements
on: [push, pull_request]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/specpat@main
        with:
          paths: catalog
          # This is less than the job's own limit, so that the reports are written.
          total-timeout: 1200
          arguments: --timeout=300
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: specpat-reports
          path: specpat-reports
