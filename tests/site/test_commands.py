import tomllib
from concurrent.futures import ThreadPoolExecutor

from annotator.datafolder import read_secret_key
from tests.support.site import ROOT, free_port


def only_line(result):
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    return line


def test_commands_started_together_on_a_new_data_folder_just_work(make_site):
    site = make_site(template=None)
    with ThreadPoolExecutor() as pool:
        list(pool.map(site.manage, ["clearsessions"] * 2))
    site.manage("migrate", "--check")


def test_an_older_database_is_not_changed_behind_a_running_site(make_site):
    site = make_site()
    site.manage("migrate", "sessions", "zero")
    assert "Run `stepmark migrate`" in only_line(site.manage("clearsessions", check=False))


def test_a_data_folder_that_cannot_be_made_is_one_message(make_site, tmp_path):
    (tmp_path / "file").touch()
    site = make_site(env={"STEPMARK_DATA_DIR": str(tmp_path / "file" / "data")})
    assert "Set STEPMARK_DATA_DIR" in only_line(site.manage("migrate", check=False))


def test_a_database_that_is_down_is_one_message_without_its_password(make_site):
    site = make_site()
    site.env["DATABASE_URL"] = f"postgres://someone:a-secret@127.0.0.1:{free_port()}/labels"
    line = only_line(site.manage("migrate", check=False))
    assert "Can't open the database labels" in line
    assert "a-secret" not in line


def test_each_data_folder_keeps_a_key_of_its_own(tmp_path_factory):
    one, another = tmp_path_factory.mktemp("one"), tmp_path_factory.mktemp("another")
    with ThreadPoolExecutor() as pool:
        keys = set(pool.map(read_secret_key, [one] * 8))
    assert keys == {read_secret_key(one)}
    assert read_secret_key(another) not in keys


def test_the_version_is_stepmarks_own(site_template):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert site_template.manage("--version").stdout == f"Stepmark {project['version']}\n"
