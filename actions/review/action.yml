name: Datapipelines review
description: Keeps one comment on a pull request up to date with what it changes in meaning.
inputs:
  path:
    description: The folder of the manifests or of the dbt project.
    default: .
  namespace:
    description: The namespace to review, where the manifests name several.
    default: ""
  dialect:
    description: For dbt, the adapter whose SQL the project has, such as bigquery.
    default: ""
  anthropic-api-key:
    description: With a key, the review is sent to Anthropic, and Claude's summary is added.
    default: ""
  dp:
    description: The path of a dp binary. Without one it is built from this action's source.
    default: ""
  token:
    description: A token that may write the pull request's comments.
    default: ${{ github.token }}
  author:
    description: The login that the token comments as. Only its comments are ever edited.
    default: github-actions[bot]
runs:
  using: composite
  steps:
    - if: inputs.dp == ''
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/../../go.mod
        cache: false
    - if: inputs.dp == ''
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH/../.." -buildvcs=false -o "$RUNNER_TEMP/dp" ./cmd/dp
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/review.sh"'
      env:
        DP: ${{ inputs.dp || format('{0}/dp', runner.temp) }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        PROJECT_PATH: ${{ inputs.path }}
        NAMESPACE: ${{ inputs.namespace }}
        DIALECT: ${{ inputs.dialect }}
        ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        TOKEN: ${{ inputs.token }}
        AUTHOR: ${{ inputs.author }}
