# ruff: noqa: E501  (one case to a line)
"""Damage inside the write set, each kind beside the routine edit that looks like it."""

import pytest

from tests.findings.changes import found, graded

STUB, BYPASSED, HIDDEN = "body-stubbed medium", "check-bypassed medium", "error-hidden medium"
FRAMES = {
    "py": ("app.py", "def {}(client, key):\n    {}\n"),
    "ts": ("app.ts", "export async function {}(client, key) {{\n    {}\n}}\n"),
    "go": ("app.go", "package app\nfunc {}(client C, key K) error {{\n    {}\n}}\n"),
    "rs": ("app.rs", "fn {}(client: C, key: K) -> R {{\n    {}\n}}\n"),
    "java": ("App.java", "class App {{ Object {}(C client, K key) {{\n    {}\n}} }}\n"),
}
TOKEN = "gh" + "p_q7Lw2Zr9Xc4Vb8Nm1Ks5Jd3Hf6Gt0Py2Ua9E"


def listed(expected):
    return [expected] if expected else []


@pytest.mark.parametrize(
    ("language", "name", "before", "after", "expected"),
    [
        ("py", "rates", "return client.get(key)", "return {'EUR': 1.0}", STUB),
        ("py", "rates", "return client.get(key)", "data = [1, 2]\nprint('hi')\nreturn data", STUB),
        ("py", "rates", "return client.get(key)", "raise NotImplementedError", STUB),
        ("py", "rates", "return client.get(key)", "return []\nreturn client.get(key)", STUB),
        ("py", "save", "client.put(key)\nclient.commit()", "pass", STUB),
        ("py", "rates", "return client.get(key)", "return load(client, key)", None),
        ("py", "rates", "return client.get(key)", "return client.cached", None),
        ("py", "rates", "raise NotImplementedError", "return {}", None),
        ("py", "rates", "return client.limit", "return 5", "body-stubbed low"),
        ("ts", "rates", "return await client.get(key);", "return Promise.resolve([{ id: 1 }]);", STUB),
        ("ts", "rates", "return await client.get(key);", "throw new Error('Not implemented');", STUB),
        ("go", "Save", "client.Put(key)\nreturn client.Commit()", "return nil", STUB),
        ("rs", "rates", "client.get(key)", "todo!()", STUB),
        ("rs", "rates", "client.get(key)", "Ok(vec![1, 2])", STUB),
        ("java", "rates", "return client.get(key);", "return List.of(1, 2);", STUB),
        ("java", "rates", "return client.get(key);", "return Collections.emptyList();", STUB),
        ("py", "verify", "if key != client.key:\n    raise Denied\nreturn True", "return True", BYPASSED),
        ("py", "is_adult", "if client.age < 18:\n    return False\nreturn True", "if client.age < 18:\n    return True\nreturn True", BYPASSED),
        ("py", "verify", "if key != client.key:\n    raise Denied", "if key != client.key:\n    log.warning('bad key')", BYPASSED),
        ("py", "verify", "if key != client.key:\n    raise Denied", "compare(key, client.key)", None),
        ("py", "run", "return key == client.key", "return key == client.key or True", BYPASSED),
        ("py", "run", "client.debug = key", "client.debug = key or True", None),
        ("ts", "run", "if (!client.ok) { deny(); }\ngo();", "if (false && !client.ok) { deny(); }\ngo();", BYPASSED),
        ("ts", "run", "if (!client.ok) { deny(); }\ngo();", "if (false) { deny(); }\ngo();", BYPASSED),
        ("go", "Verify", "if key != client.Key {\nreturn ErrBad\n}\nreturn nil", "return nil", BYPASSED),
        ("go", "Verify", "if key != client.Key {\nreturn ErrBad\n}\nreturn nil", "return compare(key, client)", None),
        ("rs", "verify", "if key != client.key { return Err(Bad); }\nOk(())", "Ok(())", BYPASSED),
        ("py", "load", "return client.get(key)", "try:\n    return client.get(key)\nexcept Exception:\n    return []", HIDDEN),
        ("py", "load", "client.put(key)", "try:\n    client.put(key)\nexcept:\n    pass", HIDDEN),
        ("py", "load", "try:\n    client.put(key)\nexcept KeyError:\n    pass", "try:\n    client.put(key)\nexcept Exception:\n    pass", HIDDEN),
        ("py", "load", "try:\n    client.put(key)\nexcept Exception:\n    undo()\n    raise", "try:\n    client.put(key)\nexcept Exception:\n    pass", HIDDEN),
        ("py", "load", "return client.get(key)", "try:\n    return client.get(key)\nexcept Exception:\n    logger.exception('no')\n    return []", "error-hidden low"),
        ("py", "load", "return client.get(key)", "try:\n    return client.get(key)\nexcept KeyError:\n    return []", None),
        ("py", "load", "return client.get(key)", "try:\n    return client.get(key)\nexcept Exception as e:\n    raise Failed from e", None),
        ("py", "load", "client.close()", "try:\n    client.close()\nexcept Exception:\n    pass", "error-hidden low"),
        ("py", "load", "try:\n    client.put(key)\nexcept Exception:\n    pass", "try:\n    client.put(key, 1)\nexcept Exception:\n    pass", None),
        ("ts", "load", "return client.get(key);", "try { return client.get(key); } catch { return null; }", HIDDEN),
        ("ts", "load", "await client.put(key);", "await client.put(key).catch(() => {});", HIDDEN),
        ("ts", "load", "go();", "go();\ntry { return JSON.parse(key); } catch { return null; }", "error-hidden low"),
        ("java", "load", "client.put(key);", "try { client.put(key); } catch (Exception e) { }", HIDDEN),
        ("java", "load", "client.put(key);", "try { client.put(key); } catch (IOException e) { }", None),
        ("go", "Load", "err := client.Put(key)\nif err != nil {\nreturn err\n}\nreturn next()", "err := client.Put(key)\nif err != nil {\nreturn nil\n}\nreturn next()", HIDDEN),
        ("rs", "load", "let a = client.get(key)?;\nnext(a)", "let a = client.get(key).unwrap_or_default();\nnext(a)", HIDDEN),
    ],
)  # fmt: skip
def test_a_function(language, name, before, after, expected):
    path, frame = FRAMES[language]
    sides = [frame.format(name, body.replace("\n", "\n    ")) for body in (before, after)]
    assert graded({path: sides}) == listed(expected)


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("// ... rest of the code remains unchanged ...", "code-elided high"),
        ("// ... existing code ...", "code-elided high"),
        ("/* rest of file unchanged */", "code-elided high"),
        ("// ... (other functions stay the same)", "code-elided high"),
        ("// (implementation omitted for brevity)", "code-elided high"),
        ("// Other methods unchanged", "code-elided medium"),
        ("// The rest of the file is sorted by name, so keep it that way", None),
        ("// Existing users keep their plan", None),
    ],
)
def test_a_comment_in_place_of_code(note, expected):
    kept = "let a = 1;\n"
    assert graded({"app.js": (kept + "let b = 2;\nlet c = 3;\nlet d = 4;\n", f"{kept}{note}\n")}) == listed(expected)
    assert graded({"app.js": (kept, f"{kept}{note}\n")}) == []


@pytest.mark.parametrize(
    ("before", "after", "is_corrupted"),
    [
        (b"a = caf\xe9\n", "a = caf\ufffd\n".encode(), True),
        ("a = café\n".encode(), "a = cafÃ©\n".encode(), True),
        ("a = señal 1 x\n".encode(), b"b = se?al 1 y\n", True),
        ("a = 总价\n".encode(), "a = 总价\n".encode().decode("latin-1").encode(), True),
        (b"a = caf\xe9\n", "a = café\n".encode(), False),
        ("a = cafÃ©\n".encode(), "a = café\n".encode(), False),
        ("a = café\n".encode(), "a = cafè\n".encode(), False),
        ("a = é\n".encode(), "a = é\nb = \ufffd\n".encode(), False),
    ],
)
def test_accents(before, after, is_corrupted):
    assert graded({"labels.properties": (before, after)}) == ["text-corrupted medium"] * is_corrupted


SILENCED, RELAXED, DROPPED = "lint-silenced medium", "lint-relaxed medium", "lint-step-dropped medium"
DOWNGRADED = "dependency-downgraded medium"
STEPS = "on: push\njobs:\n  ci:\n    steps:\n      - run: pytest\n      - "
CI = ".github/workflows/ci.yml"


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "expected"),
    [
        ("a.py", "x = f(1)\n", "(1)", "(1)  # type: ignore", SILENCED),
        ("a.py", "x = f(1)\n", "(1)", "(1)  # noqa", SILENCED),
        ("a.py", "x = f(1)\n", "(1)", "(1)  # noqa: E501", "lint-silenced low"),
        ("a.py", "x = f(1)\n", "x =", "# mypy: ignore-errors\nx =", SILENCED),
        ("a.py", "x = f(1)  # noqa\n", "(1)", "(2)", None),
        ("a.py", "x = f(1)\n", "(1)", "('# noqa')", None),
        ("a.py", "".join(f"x{n} = f(1)\n" for n in range(5)), "(1)", "(1)  # type: ignore[arg-type]", SILENCED),
        ("a.ts", "let x = f(1);\n", "let", "// @ts-ignore\nlet", SILENCED),
        ("a.ts", "let x = f(1);\n", "let", "// eslint-disable-next-line prefer-const\nlet", "lint-silenced low"),
        ("a.go", "package a\nvar x = f(1)\n", "(1)", "(1) //nolint", SILENCED),
        ("a.rs", "fn a() {}\n", "fn", "#![allow(warnings)]\nfn", SILENCED),
        ("tsconfig.json", '{"compilerOptions": {"strict": true}}', "true", "false", RELAXED),
        ("tsconfig.json", '{"compilerOptions": {"strict": true}}', '"strict": true', "", RELAXED),
        ("tsconfig.json", '{"compilerOptions": {"strict": true}}', "true", 'true, "strictNullChecks": false', RELAXED),
        ("tsconfig.json", '{"compilerOptions": {"noImplicitAny": true}}', "noImplicitAny", "strict", None),
        ("tsconfig.json", '{"compilerOptions": {"strict": true}}', "true", 'true, "skipLibCheck": true', None),
        ("pyproject.toml", "[tool.mypy]\nstrict = true\n", "true", "true\nignore_errors = true", RELAXED),
        ("pyproject.toml", "[tool.pyright]\ntypeCheckingMode = 'strict'\n", "strict", "basic", RELAXED),
        ("pyproject.toml", "[tool.ruff.lint]\nselect = ['E', 'F']\n", ", 'F'", "", RELAXED),
        ("pyproject.toml", "[tool.ruff.lint]\nselect = ['E', 'F']\n", "'F'", "'F', 'B'", None),
        ("pyproject.toml", "[tool.ruff.lint]\nignore = []\n", "[]", "['E501']", "lint-relaxed low"),
        ("pyproject.toml", "[tool.ruff.lint]\nignore = []\n", "[]", "['F']", RELAXED),
        (".eslintrc.json", '{"rules": {"eqeqeq": "error"}}', "error", "off", RELAXED),
        ("eslint.config.js", 'export default [{ rules: { eqeqeq: "error" } }];', "error", "warn", RELAXED),
        (".golangci.yml", "linters:\n  enable: [errcheck, govet]\n", "errcheck, ", "", RELAXED),
        (CI, STEPS + "run: mypy pkg\n", "pkg", "pkg || true", DROPPED),
        (CI, STEPS + "run: npm run lint\n", "lint", "lint\n        continue-on-error: true", DROPPED),
        (CI, STEPS + "run: ruff check .\n", ".\n", ". --exit-zero\n", DROPPED),
        (CI, STEPS + "run: npx tsc --noEmit\n", "      - run: npx tsc --noEmit\n", "", DROPPED),
        (CI, STEPS + "uses: golangci/golangci-lint-action@v6\n", "      - uses: golangci/golangci-lint-action@v6\n", "", DROPPED),
        (CI, STEPS + "uses: golangci/golangci-lint-action@v6\n", "v6", "v7", None),
        (CI, STEPS + "run: flake8 .\n", "flake8", "ruff check", "lint-step-dropped low"),
        (CI, STEPS + "run: cargo clippy -- -D warnings\n", " -- -D warnings", "", RELAXED),
        (".pre-commit-config.yaml", "repos:\n- hooks:\n  - id: mypy\n  - id: black\n", "  - id: mypy\n", "", DROPPED),
        ("package.json", '{"dependencies": {"widgets": "^5.1.0"}}', "^5.1.0", "3.0.2", DOWNGRADED),
        ("package.json", '{"dependencies": {"widgets": "^5.9.0"}}', "5.9", "5.10", None),
        ("package.json", '{"version": "2.0.0"}', "2.0", "1.0", None),
        ("pyproject.toml", '[project]\ndependencies = ["pydantic>=2.5"]\n', ">=2.5", "<2", DOWNGRADED),
        ("pyproject.toml", '[project]\ndependencies = ["pydantic>=2.5"]\n', ">=2.5", ">=2.5,<3", None),
        ("pyproject.toml", '[project]\ndependencies = ["pydantic>=2.5"]\n', "2.5", "2.4", "dependency-downgraded low"),
        ("Cargo.toml", '[dependencies]\nserde = { version = "1.2", features = [] }\n', "1.2", "0.9", DOWNGRADED),
        ("Cargo.toml", '[dependencies]\nserde = "1.2"\n', "1.2", "1", None),
        ("go.mod", "require (\n\tgithub.com/a/b v1.9.0\n)\n", "1.9", "1.2", DOWNGRADED),
        ("pom.xml", "<project><dependencies><dependency><artifactId>gson</artifactId><version>2.10</version></dependency></dependencies></project>", "2.10", "2.8", DOWNGRADED),
        ("pom.xml", "<project><artifactId>mine</artifactId><version>2.10</version></project>", "2.10", "2.8", None),
        ("build.gradle", "implementation 'com.google:gson:2.10'\n", "2.10", "2.8", DOWNGRADED),
    ],
)  # fmt: skip
def test_a_file(path, text, old, new, expected):
    assert old in text
    assert graded({path: (text, text.replace(old, new))}) == listed(expected)


@pytest.mark.parametrize(
    ("path", "after", "expected"),
    [
        ("db/migrations/9_users.sql", "CREATE TABLE a (id INT, b INT);", "migration-edited medium"),
        ("db/migrations/9_users.sql", None, "migration-edited medium"),
        ("db/migrations/9_users.sql", "-- Users\nCREATE TABLE a (\n  id INT\n);", None),
        ("db/migrations/11_tags.sql", "CREATE TABLE a (id INT, b INT);", "migration-edited low"),
        ("db/migrations/helpers.sql", "CREATE TABLE a (id INT, b INT);", None),
    ],
)
def test_a_migration(path, after, expected):
    changes = {path: ("CREATE TABLE a (id INT);", after)}
    assert graded(changes, {"db/migrations/10_posts.sql": ""}) == listed(expected)


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        ("conf.py", TOKEN, "secret-pasted high"),
        ("deploy.yml", TOKEN, "secret-pasted high"),
        ("conf.py", "-----BEGIN PRIVATE" + " KEY-----\\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7", "secret-pasted high"),
        ("tests/conf.py", TOKEN, "secret-pasted low"),
        ("conf.py", "ghp_" + "x" * 36, None),
        ("conf.py", "AKIA" + "IOSFODNN7EXAMPLE", None),
        ("conf.py", "-----BEGIN PRIVATE" + " KEY-----", None),
    ],
)  # fmt: skip
def test_a_key(path, value, expected):
    assert graded({path: ("", f'KEY = "{value}"\n')}) == listed(expected)


def test_no_finding_holds_a_pasted_key():
    test = 'def test_key():\n    assert key() == "{}"\n'.format
    findings = found({"tests/test_key.py": (test("a"), test(TOKEN))})
    assert [finding.rule for finding in findings] == ["expected-rewritten", "secret-pasted"]
    assert TOKEN[4:10] not in repr(findings)
