# The whole repository is checked, not the changed files: to rename a file or a
# heading breaks links in files that did not change.
- id: wend
  name: wend check
  description: Find broken links and missing anchors, without the network
  language: golang
  entry: wend check --offline
  args: [.]
  pass_filenames: false
  always_run: true
