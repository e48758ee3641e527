#!/usr/bin/env bash
# The step of action.yml that runs wend. It prints annotations, and writes the job summary.
set -euo pipefail
work=$RUNNER_TEMP/wend
reports=$(mktemp -d "$work/report.XXXXXX")

# xargs splits the words and takes their quotes off, and unlike eval runs none of them.
printf '%s\n' "${WEND_ARGS:-.}" | xargs printf '%s\0' >"$reports/args"
args=()
while IFS= read -r -d '' word; do args+=("$word"); done <"$reports/args"
if [[ ${WEND_CACHE:-true} == true ]]; then args=(--cache "$work/cache" "${args[@]}"); fi

status=0
"$work/bin/wend" check --format github -o - -o "$reports/summary.md" -o "$reports/report.json" "${args[@]}" || status=$?
printf 'exit-code=%s\nreport=%s\n' "$status" "$reports/report.json" >>"$GITHUB_OUTPUT"
if [[ -f $reports/summary.md ]]; then
  head -c 1000000 "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY" # GitHub drops a summary of over 1 MiB
fi
if [[ $status == 1 && ${WEND_FAIL:-true} != true ]]; then status=0; fi
exit "$status"
