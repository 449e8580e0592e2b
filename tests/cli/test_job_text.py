import tomllib

from hypothesis import example, given
from hypothesis import strategies as st

from graphcomm.cli.job_text import job_text


@given(st.text())
@example('a "b" \\e \\u0041\n\r\x1b[2J\x9b\x7f\u202e\u2028 作者 """')
def test_any_name_stays_text(name):
    view = {"type": name, "split_by": {"label": name}}
    job = {"label": [name, "B"], "key": {name: name}, "views": [name, view], "max_group_size": 5}
    text = job_text(job, [name, ""])
    assert all(line.isprintable() for line in text.split("\n"))
    assert tomllib.loads(text + "\nseed = 1") == job | {"seed": 1}
