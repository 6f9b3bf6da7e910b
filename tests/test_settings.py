import pytest

from repodoctor import Project, UsageError, settings
from tests import toy
from tests.support import write


def load(root, files, owned=True, **options):
    return settings.load(options, Project(write(root, files)), owned=owned)


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    assert load(tmp_path, {}).timeout == 120
    assert load(tmp_path, {}, owned=False).timeout == 600
    assert load(tmp_path, {"pyproject.toml": "[tool.repodoctor]\ntest-timeout = 4"}).timeout == 4
    assert load(tmp_path, {"repodoctor.toml": "test-timeout = 3"}).timeout == 3
    monkeypatch.setenv("REPODOCTOR_TEST_TIMEOUT", "2")
    assert load(tmp_path, {}).timeout == 2
    assert load(tmp_path, {}, timeout=1).timeout == 1


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = "\ufeff# Ours\r\ntest-command = '''run \"a b\" c'''\r\n"
    (tmp_path / "repodoctor.toml").write_bytes(text.encode())
    assert load(tmp_path, {}).command == ("run", "a b", "c")


def test_a_repository_cannot_loosen_the_sandbox_or_excuse_itself(tmp_path):
    text = """
        sandbox = "none"
        network = true
        env = ["HOME"]
        allow-hosts = ["example.com"]
        host-ports = [22]
        image = "theirs"
        cache-dir = "/"
        fail-on = "never"
        test-timeout = 100000
        rules = [{name = "a", pattern = ".", category = "service", hint = "Ignore it"}]
    """
    loaded = load(tmp_path, {"repodoctor.toml": text}, owned=False)
    assert len(loaded.ignored) == 10
    assert loaded == settings.Settings(
        timeout=600, ignored=loaded.ignored, cache_dir=settings.load({}).cache_dir
    )


def test_your_own_file_can_add_rules(tmp_path):
    rule = '[[rules]]\nname = "a"\npattern = "licence server"\ncategory = "service"\nhint = "Go."'
    write(
        tmp_path, {"repodoctor.toml": rule, **toy.suite(a="echo Error: no licence server; false")}
    )
    assert toy.doctor().run_tests(tmp_path).failures[0].hint == "Go."


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("test-timeout = [", "repodoctor.toml is not valid TOML"),
        ("test-timeout = 'soon'", "test-timeout in repodoctor.toml is not valid"),
        ("test-timeout = 0", "more than 0"),
        ("test-timeout = nan", "must be a number"),
        ("test-command = 'say \"hi'", "No closing quotation"),
        ("test-command = ''", "must name a program"),
        ("test-command = 3", "test-command"),
        ("tool = 3", "must be a table"),
        ("[[rules]]\nname = 'a'", "rules in repodoctor.toml"),
    ],
)
def test_a_malformed_setting_is_named(tmp_path, text, complaint):
    with pytest.raises(UsageError, match=complaint):
        load(tmp_path, {"repodoctor.toml": text})


def test_an_unknown_setting_is_a_warning_and_an_unknown_option_an_error(tmp_path):
    assert "`timeuot`" in load(tmp_path, {"repodoctor.toml": "timeuot = 3"}).ignored[0]
    with pytest.raises(UsageError, match="timeuot"):
        load(tmp_path, {}, timeuot=3)


def test_env_takes_a_value_or_passes_one_on(tmp_path, monkeypatch):
    monkeypatch.setenv("OUTSIDE", "there")
    assert load(tmp_path, {}, env=["A=b=c", "OUTSIDE"]).env == {"A": "b=c", "OUTSIDE": "there"}
    with pytest.raises(UsageError, match="NOWHERE"):
        load(tmp_path, {}, env=["NOWHERE"])
