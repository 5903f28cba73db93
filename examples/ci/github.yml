# Copy this to .github/workflows/, and put the repository that you get specpat from in place of OWNER/specpat.
name: requirements
on: [push, pull_request]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/specpat@main
        with:
          paths: catalog
          arguments: --timeout=300
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: specpat-reports
          path: specpat-reports
