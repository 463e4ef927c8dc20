import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_example_labels_the_digits(capsys):
    (example,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    exec(example, {})
    assert int(re.match(r"(\d+)% right", capsys.readouterr().out)[1]) >= 90


def test_every_link_leads_to_a_file():
    links = re.findall(r"\]\((.+?)\)", README)
    assert links
    assert [link for link in links if not (ROOT / link).exists()] == []
