name: wend link check
description: Find broken links and missing anchors, as annotations and in the job summary.
branding: { icon: link, color: blue }

inputs:
  args:
    description: What to check, and any flags of "wend check". Quote a word that has spaces.
    default: .
  working-directory:
    description: Where wend runs, and looks for wend.toml.
    default: .
  cache:
    description: Whether to remember between runs which links to other sites work.
    default: "true"
  fail:
    description: Whether a broken link fails the step. Trouble of wend's own always does.
    default: "true"

outputs:
  exit-code:
    description: 0 if no link is broken, 1 if one is, and 2 if wend could not do the job.
    value: ${{ steps.check.outputs.exit-code }}
  report:
    description: The path of the report as JSON.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with: { go-version: "1.26.x", cache: false }
    - name: Build wend
      shell: bash
      env: { CGO_ENABLED: "0" }
      run: go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -o "$RUNNER_TEMP/wend/bin/" ./cmd/wend
    # The cache is saved by a step of its own, since a job that fails saves none.
    - if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/wend/cache
        key: wend-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: wend-${{ github.job }}-
    - id: check
      name: Check the links
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        WEND_ARGS: ${{ inputs.args }}
        WEND_CACHE: ${{ inputs.cache }}
        WEND_FAIL: ${{ inputs.fail }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/check.sh"
    - if: ${{ !cancelled() && inputs.cache == 'true' && steps.check.outputs.exit-code != '2' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/wend/cache
        key: wend-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
