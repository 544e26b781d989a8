# shellcheck shell=bash
# Shared by the action's scripts, which take their inputs from KG_* variables.

set_output() {
    printf '%s=%s\n' "$1" "${2//[$'\r\n']/ }" >> "$GITHUB_OUTPUT"
}

# Takes fixed text only: the runner reads this line as a command.
refuse() {
    echo "::error title=kerngate::$1"
    exit 2
}
