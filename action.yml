name: repodoctor
description: Test a pull request against its base in a sandbox, and say whose fault each failure is.
branding: {icon: activity, color: green}

inputs:
  path:
    description: The folder to test, which actions/checkout has filled.
    default: .
  results:
    description: Result files, folders or glob patterns, one a line, to read in place of running the tests.
  base:
    description: The ref to compare with. By default the base of the pull request or of the merge queue.
  command:
    description: The test command, in place of the detected ones.
  fail-on:
    description: Which failures fail the step. One of new, regression, any and never.
    default: new
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  name:
    description: Each name keeps a comment of its own. By default the workflow, the job and its matrix.
    default: ${{ github.workflow }} / ${{ github.job }} ${{ join(matrix.*, ', ') }}
  token:
    description: Fetches the base and posts the comment. The tests never get it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: One of passed, failed, incomplete, no-tests and setup-failed.
    value: ${{ steps.publish.outputs.verdict }}
  passed:
    description: The number of tests that passed.
    value: ${{ steps.publish.outputs.passed }}
  failed:
    description: The number of tests that failed.
    value: ${{ steps.publish.outputs.failed }}
  skipped:
    description: The number of tests that were skipped.
    value: ${{ steps.publish.outputs.skipped }}
  errors:
    description: The number of failures outside any test.
    value: ${{ steps.publish.outputs.errors }}
  new:
    description: The number of failures that the base is not known to have.
    value: ${{ steps.publish.outputs.new }}
  regressions:
    description: The number of failures that are the code's own fault.
    value: ${{ steps.publish.outputs.regressions }}
  comment-url:
    description: The comment's address, if one was posted.
    value: ${{ steps.publish.outputs.comment-url }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.test.outputs.report }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.test.outputs.html }}

runs:
  using: composite
  steps:
    - name: Install repodoctor
      id: install
      shell: bash
      # Away from the workspace, whose files could stand in for a module or configure uv.
      run: |
        cd "$(mktemp -d "$RUNNER_TEMP/repodoctor-XXXXXX")"
        python3 -m pip install --quiet --disable-pip-version-check --target uv uv
        # Hosted runners keep Pythons here, off PATH. Where there is none, uv downloads one.
        PATH=$(printf '%s:' "$RUNNER_TOOL_CACHE"/Python/3.14.*/*/bin)$PATH
        # 3.14, since the Landlock sandbox, which hosted runners use, has no build for a later one.
        uv/bin/uv venv --quiet --no-project --python 3.14 env
        uv/bin/uv pip install --quiet --python env/bin/python "$GITHUB_ACTION_PATH"
        echo "program=$PWD/env/bin/repodoctor" >>"$GITHUB_OUTPUT"

    - name: Fetch the base
      id: base
      if: inputs.results == ''
      shell: bash
      env:
        PROGRAM: ${{ steps.install.outputs.program }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
      run: |
        "$PROGRAM" action base

    - name: Test
      id: test
      shell: bash
      env:
        PROGRAM: ${{ steps.install.outputs.program }}
        GITHUB_TOKEN: ""
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ steps.base.outputs.commit }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
      run: |
        "$PROGRAM" action test

    - name: Write the summary, the annotations and the comment
      id: publish
      shell: bash
      env:
        PROGRAM: ${{ steps.install.outputs.program }}
        GITHUB_TOKEN: ${{ inputs.token }}
        REPORT: ${{ steps.test.outputs.report }}
        DIRECTORY: ${{ steps.test.outputs.directory }}
        COMMENT: ${{ inputs.comment }}
        COMMENT_NAME: ${{ inputs.name }}
      run: |
        flags=(--name="$COMMENT_NAME" --directory="$DIRECTORY")
        [ "$COMMENT" != false ] || flags+=(--no-post)
        "$PROGRAM" comment "$REPORT" "${flags[@]}" ||
          echo "::warning title=repodoctor::The comment could not be posted. The log says why."

    - name: Give the verdict
      shell: bash
      env:
        STATUS: ${{ steps.test.outputs.status }}
      run: exit "$STATUS"
