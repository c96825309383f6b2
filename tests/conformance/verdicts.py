"""What the runners in Python share: judging must-fail tests, and the lists of known failures."""

import json

# An error with one of these ids says nothing about whether the shader is valid.
NOT_THE_SHADERS_FAULT = {"unsupported", "limit", "usage", "missing-include"}


def errors_in(stderr):
    """The errors that --diagnostics=json wrote; none if the text is not that JSON.

    A warning that an extension is not supported counts too, since later errors may be its result.
    """
    try:
        entries = json.loads(stderr)["diagnostics"]
    except (ValueError, KeyError):
        return []
    return [entry for entry in entries
            if entry["severity"] == "error" or entry["id"] == "unsupported"]


def first_error(stderr):
    errors = errors_in(stderr)
    return errors[0]["message"] if errors else stderr.strip()


def rejection_fault(done, exit_code):
    """Judges a run that had to reject its shader. Returns what is wrong, or an empty string.

    Only the first error counts, since later ones may be its consequences. It must blame the shader.
    """
    errors = errors_in(done.stderr)
    if done.returncode == 0:
        return "it is accepted"
    if done.returncode != exit_code or not errors:
        return f"it ends with {done.returncode}: {first_error(done.stderr)}"
    if errors[0]["id"] in NOT_THE_SHADERS_FAULT:
        return f"it is refused as {errors[0]['id']}: {errors[0]['message']}"
    return ""


def surprises(faults, known_path):
    """Lists the failures that are not known, and the known failures that pass or do not exist.

    `faults` maps each test's name to its fault, which is empty for a pass.
    """
    known = {line for line in known_path.read_text().splitlines() if line[:1] not in ("", "#")}
    found = [f"{name}: it is listed, but there is no such test"
             for name in sorted(known - faults.keys())]
    return found + [f"{name}: {fault or 'it passes, so take it off the list'}"
                    for name, fault in faults.items() if bool(fault) != (name in known)]
