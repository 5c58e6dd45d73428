- id: tfblame-check
  name: tfblame check
  description: Find what will make a later plan noisy or a later apply fail
  language: golang
  entry: tfblame check
  # A trap can span files and modules, so the whole tree is checked.
  pass_filenames: false
  files: \.(tf|tofu|tfvars)(\.json)?$|\.hcl$
