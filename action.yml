name: tfblame
description: Name the root cause of every change in a Terraform or OpenTofu plan, in one pull request comment
branding:
  icon: git-merge
  color: purple

inputs:
  plan:
    description: The saved plan, plan JSON or plan text, from dir
    required: true
  dir:
    description: The root module
    default: .
  fail-on:
    description: >-
      What fails the step, with commas between: verdicts, cause kinds, hazard kinds, hazard, risk, create, update,
      replace, delete, import or incomplete. A failed plan matches any of them. Overrides .tfblame.hcl
    default: ""
  base:
    description: A fetched commit to compare the configuration with
    default: ""
  name:
    description: Tells the comments apart where one root module is planned several times, as for each workspace
    default: ""
  comment:
    description: Whether to comment on the pull request
    default: "true"
  token:
    description: A token that may write to pull requests
    default: ${{ github.token }}
  author:
    description: The login that the token comments as. Only its comments are updated
    default: github-actions[bot]

outputs:
  report:
    description: The path of the report in Markdown
    value: ${{ steps.explain.outputs.report }}
  matched:
    description: Whether the gate matched, "true" or "false"
    value: ${{ steps.explain.outputs.matched }}

# Inputs reach the scripts only through env, so that no input can become code.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build tfblame
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/tfblame/" .

    - name: Explain the plan
      id: explain
      shell: bash
      working-directory: ${{ inputs.dir }}
      env:
        PLAN: ${{ inputs.plan }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASE: ${{ inputs.base }}
      run: |
        report=$(mktemp "$RUNNER_TEMP/tfblame/report.XXXXXX")
        status=0
        "$RUNNER_TEMP/tfblame/tfblame" explain --format markdown \
          --link-base "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_SHA" \
          ${FAIL_ON:+"--fail-on=$FAIL_ON"} ${BASE:+"--base=$BASE"} -- "$PLAN" >"$report" || status=$?
        case $status in
          0) echo matched=false ;;
          2) echo matched=true ;;
          *) exit "$status" ;;
        esac >>"$GITHUB_OUTPUT"
        echo "report=$report" >>"$GITHUB_OUTPUT"
        cat "$report" >>"$GITHUB_STEP_SUMMARY"

    - name: Comment on the pull request
      # The token of a pull request from a fork cannot write. The job's summary still has the report.
      continue-on-error: true
      shell: bash
      env:
        COMMENT: ${{ inputs.comment }}
        NAME: ${{ inputs.name }}
        TOKEN: ${{ inputs.token }}
        AUTHOR: ${{ inputs.author }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REPORT: ${{ steps.explain.outputs.report }}
      run: |
        [[ $COMMENT == true && -n $PULL_REQUEST ]] || exit 0
        api() {
          curl --fail --silent --show-error --max-time 60 --header @- --header 'Content-Type: application/json' \
            "${@:2}" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$1" <<<"Authorization: Bearer $TOKEN"
        }
        jq --raw-input --slurp '(env.NAME | @uri)[:200] as $name
          | {body: (if $name == "" then . else sub(" -->\n"; " name=\($name) -->\n`\($name)`\n") end)}' \
          "$REPORT" >"$REPORT.json"
        marker=$(jq --raw-output '.body | split("\n")[0]' "$REPORT.json")
        method=POST path=$PULL_REQUEST/comments
        for ((page = 1; ; page++)); do
          api "$PULL_REQUEST/comments?per_page=100&page=$page" >"$REPORT.page"
          id=$(jq --arg marker "$marker" \
            'first(.[] | select(.user.login == env.AUTHOR and (.body | startswith($marker))) | .id)' "$REPORT.page")
          if [[ -n $id ]]; then
            method=PATCH path=comments/$id
            break
          fi
          [[ $(jq length "$REPORT.page") == 100 ]] || break
        done
        api "$path" --request "$method" --data-binary "@$REPORT.json" >/dev/null

    - name: Fail on what was asked for
      shell: bash
      env:
        MATCHED: ${{ steps.explain.outputs.matched }}
      run: |
        if [[ $MATCHED == true ]]; then
          echo "::error title=tfblame::The plan failed, or matches fail-on. The job's summary says why."
          exit 2
        fi
