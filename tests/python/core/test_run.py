import subprocess

from titrant.core.run import Run


def test_a_new_folder_is_private_and_ignored_whole(tmp_path):
    Run(tmp_path / "run").create()
    assert (tmp_path / "run").stat().st_mode & 0o777 == 0o700
    assert (tmp_path / "run" / ".gitignore").read_text() == "*\n"


def test_in_a_folder_of_someone_s_files_git_sees_theirs_and_not_ours(tmp_path):
    run = Run(tmp_path)
    (tmp_path / ".gitignore").write_text("notes.txt")
    theirs, ours = [tmp_path / "study.yml"], [run.warehouse, run.recommendations, run.tensors / "decisions.safetensors"]
    for file in [*theirs, *ours, tmp_path / "notes.txt"]:
        file.parent.mkdir(exist_ok=True)
        file.touch()
    run.create()
    once = (tmp_path / ".gitignore").read_text()
    run.create()
    assert (tmp_path / ".gitignore").read_text() == once
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    seen = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], cwd=tmp_path, text=True)
    assert seen.split() == [".gitignore", "study.yml"]
