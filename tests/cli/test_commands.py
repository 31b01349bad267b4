def test_bench_signature_depends_only_on_the_search(tulips):
    runs = [["--nodes", 100], ["--nodes", 100, "--portable"], ["--nodes", 120]]
    default, portable, longer = (tulips("bench", *run).stdout.split()[-1] for run in runs)
    assert default == portable != longer


def test_missing_command_prints_help(tulips):
    assert "referee" in tulips(status=2).stderr
