import pytest

from graphcomm import InputError
from graphcomm.neo4j.jobs.job import Job, read_job_file


def parse(tmp_path, text, encoding="utf-8"):
    (tmp_path / "job.toml").write_text(text, encoding)
    values, server = read_job_file(tmp_path / "job.toml", {"username": "flag"})
    return Job.parse(values), server


def test_a_file_from_a_windows_editor_gives_every_part(tmp_path):
    lines = [
        *("format_version = 1", 'label = "作者"', 'views = ["CITES"]', "borrow = false", "max_change = 1"),
        *('report = "out.html"', 'password_file = "secret"', 'username = "file"', 'database = "papers"'),
    ]
    job, server = parse(tmp_path, "\r\n".join(lines), "utf-8-sig")
    assert (job.selection.label, job.selection.views[0].type) == ("作者", "CITES")
    assert (job.detection.parameters().borrow, job.writing.max_change) == (False, 1)
    assert job.report == tmp_path / "out.html"
    assert server == {
        "uri": None,
        "username": "flag",
        "password_file": str(tmp_path / "secret"),
        "database": "papers",
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("max_chnage = 0.2", "no key 'max_chnage'; did you mean 'max_change'"),
        ("max_change = 50", "max_change: should be less than or equal to 1"),
        ("max_change = nan", "max_change"),
        ('dry_run = "no"', "dry_run"),
        ('views = [{type = "A", splitby = "x"}]', r"views\[0\].splitby"),
        ('method = "louvain"', "no method 'louvain'"),
        ('method = "leiden"\nborrow = false', "borrow"),
        ("format_version = 2", "format_version 2"),
        ("uri = 7", "uri"),
        ('property = "id"', "'id' is the key or an input"),
        ('views = [{features = "community"}]', "'community' is the key or an input"),
        ('where = "n.`community_confidence` > 0.5"', "'community_confidence' is the key or an input"),
        ('views = [{cypher = "MATCH (a {x: 1, community: 2})"}]', "'community' is the key or an input"),
        ("views = [", "not a TOML job file"),
    ],
)
def test_errors_name_the_key(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        parse(tmp_path, f'label = "Author"\n{line}')


def test_the_label_is_required(tmp_path):
    with pytest.raises(InputError, match="label is missing"):
        parse(tmp_path, "")


def test_a_password_is_refused_and_not_repeated(tmp_path):
    with pytest.raises(InputError, match="NEO4J_PASSWORD") as refusal:
        parse(tmp_path, 'label = "Author"\npassword = "not-for-logs"')
    assert "not-for-logs" not in str(refusal.value)


def test_other_encodings_are_named(tmp_path):
    with pytest.raises(InputError, match="not UTF-8"):
        parse(tmp_path, 'label = "Author"', "utf-16")
