"""The schema is for editors, so a validator other than kerngate must agree with it."""

import json
import re

import jsonschema
import pytest
import yaml


@pytest.fixture
def validator(root):
    schema = json.loads((root / "config/policy.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def as_json(text):
    """PyYAML makes objects of dates, which editors leave as text."""
    return json.loads(json.dumps(yaml.safe_load(text), default=str))


def test_starters_and_the_manual_are_valid(validator, root):
    policies = [path.read_text() for path in (root / "config").glob("*.yml")]
    policies += re.findall(r"```yaml\n(.*?)```", (root / "docs/policy.md").read_text(), re.S)
    assert len(policies) > 5
    for text in policies:
        validator.validate(as_json(text))


@pytest.mark.parametrize("text", [
    "limits: {kernal: 5%}", "limits: {kernel: 5}", "rules: [{limit: 1%}]", "rules: [{match: a}]",
    "waivers: [{match: a, up_to: 1%}]", "workloads: [{name: a, baseline: b, candidate: c, noise: loud}]",
])
def test_both_refuse_the_same_mistakes(validator, kerngate, text):
    assert not validator.is_valid(as_json(text))
    assert "p.yml:1:" in kerngate("check", "a", "b", "--policy", kerngate.write("p.yml", text), expect=2).stderr
