import json

import pytest

from boundtui.storage.records import DamagedRecord, NewerRecord, RecordFormat


def greeting_format(key, migrations=(), checksum_key=None):
    return RecordFormat(
        title="The greeting",
        remedy="Greet again.",
        to_fields=lambda text: {key: text},
        from_fields=lambda fields: fields[key],
        migrations=migrations,
        checksum_key=checksum_key,
    )


def word_to_text(fields):
    return {"text": fields["word"]}


def text_to_shout(fields):
    return {"shout": fields["text"].upper()}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "greeting.json"


@pytest.mark.parametrize("checksum_key", [None, "record"])
def test_every_older_version_is_migrated_in_order_and_left_as_it_is(file, checksum_key):
    first = greeting_format("word", [], checksum_key)
    second = greeting_format("text", [word_to_text], checksum_key)
    third = greeting_format("shout", [word_to_text, text_to_shout], checksum_key)
    for version, (writer, expected) in enumerate([(first, "HI"), (second, "HI"), (third, "hi")], start=1):
        writer.save(file, "hi")
        written = file.read_bytes()
        assert json.loads(written)["version"] == version
        assert third.load(file) == expected
        assert file.read_bytes() == written


def test_a_newer_version_is_told_from_damage(file):
    greeting_format("text", [word_to_text]).save(file, "hi")
    with pytest.raises(NewerRecord, match="newer boundtui"):
        greeting_format("word").load(file)


@pytest.mark.parametrize(
    "data",
    [b"", b"\xff", b"[]", b"{}", b'{"version": 1}', b'{"version": "1", "word": 1}', b'{"version": 0, "word": 1}'],
)
def test_damage_is_named_with_the_remedy(file, data):
    file.write_bytes(data)
    with pytest.raises(DamagedRecord, match=r"The greeting \(.*greeting.json\) is damaged. Greet again."):
        greeting_format("word").load(file)


def test_deep_nesting_is_damage(file):
    file.write_bytes(b"[" * 100_000)
    with pytest.raises(DamagedRecord):
        greeting_format("word").load(file)


def test_an_edit_breaks_the_checksum(file):
    greeting = greeting_format("word", checksum_key="record")
    greeting.save(file, "hi")
    file.write_text(file.read_text().replace('"hi"', '"ho"'))
    with pytest.raises(DamagedRecord):
        greeting.load(file)


def test_a_missing_file_is_none_unless_it_is_required(file):
    assert greeting_format("word").load(file) is None
    with pytest.raises(DamagedRecord):
        greeting_format("word").require(file)
