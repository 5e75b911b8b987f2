import pytest

from onoma.formats.output import open_output


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "out.txt"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), open_output(target) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_text() == "old"


def test_output_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "out.txt", tmp_path / "link.txt"
    target.touch(0o600)
    link.symlink_to(target)
    with open_output(link) as file:
        file.write("北京\n")
    assert target.read_bytes() == "北京\n".encode()
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o600
