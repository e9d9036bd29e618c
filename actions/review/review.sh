#!/usr/bin/env bash
# Reviews a pull request, and keeps one comment on it up to date. action.yml sets its variables.
set -euo pipefail

: "${PULL_REQUEST:?this action runs on pull_request events}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Each project of a repository has a comment of its own.
marker="<!-- datapipelines-review $(printf '%s\n' "$PROJECT_PATH" "$NAMESPACE" | git hash-object --stdin) -->"
issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
# GitHub refuses a comment of more than 65,536 characters.
limit=60000

# api METHOD URL [ARG]... leaves the answer in $work/answer, and its status in $status.
api() {
  # The token goes through a file descriptor, so that no list of processes shows it.
  status=$(curl --silent --show-error --max-time 60 --request "$1" --output "$work/answer" --write-out '%{http_code}' \
    --header @<(echo "Authorization: Bearer $TOKEN") --header 'Accept: application/vnd.github+json' "${@:3}" "$2")
}

# succeeded WHAT ends the script unless the last call did.
succeeded() {
  [[ $status == 2* ]] && return
  echo "::error::GitHub answered $status when $1."
  exit 1
}

# GitHub's trial merge, against its first parent, is what merging would change.
depth=()
[[ $(git rev-parse --is-shallow-repository) == false ]] || depth=(--depth 2)
git fetch --quiet --no-tags "${depth[@]}" origin "refs/pull/$PULL_REQUEST/merge"
"$DP" review "$(git rev-parse FETCH_HEAD^1)" "$(git rev-parse FETCH_HEAD)" --path "$PROJECT_PATH" \
  --namespace "$NAMESPACE" --dialect "$DIALECT" ${ANTHROPIC_API_KEY:+--ai} >"$work/review"
cat "$work/review" >>"$GITHUB_STEP_SUMMARY"

comment=
for ((page = 1; ; page++)); do
  api GET "$issues/$PULL_REQUEST/comments?per_page=100&page=$page"
  succeeded "the comments were listed"
  comment=$(jq -r --arg marker "$marker" --arg author "$AUTHOR" \
    'first(.[] | select(.user.login == $author and (.body | startswith($marker))) | .id)' "$work/answer")
  [[ -z $comment && $(jq length "$work/answer") == 100 ]] || break
done

# A review with no section has nothing to say, which is worth a comment only to correct an earlier one.
[[ -n $comment ]] || grep -q '^### ' "$work/review" || exit 0

jq --raw-input --slurp --arg marker "$marker" --argjson limit "$limit" '{body: ($marker + "\n" + (
  if length <= $limit then .
  else (.[:$limit] | split("\n")[:-1] | join("\n")) + "\n\nThe review goes on in the summary of the workflow run.\n"
  end))}' "$work/review" >"$work/comment"
body=(--header 'Content-Type: application/json' --data-binary "@$work/comment")
if [[ -n $comment ]]; then
  api PATCH "$issues/comments/$comment" "${body[@]}"
else
  api POST "$issues/$PULL_REQUEST/comments" "${body[@]}"
fi
if [[ $status == 403 ]]; then
  echo "::warning::The token may not comment, as on a pull request from a fork. The review is in the summary of this run."
  exit 0
fi
succeeded "the comment was written"
