- id: specpat
  name: specpat verify
  description: Checks requirement catalogs against their models. Give the catalogs or their folder as `args`.
  language: rust
  entry: specpat verify
  args: [catalog]
  # A change to a model or an included file affects catalogs that have not changed.
  pass_filenames: false
  files: \.(ya?ml|smv|j2)$
