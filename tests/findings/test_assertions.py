# ruff: noqa: E501  (one case to a line)
import pytest

from tests.findings.changes import edited, file_with, found, serious

WEAK, MILD, VACUOUS = "assertion-weakened high", "assertion-weakened medium", "assertion-vacuous high"
LIMIT, TOLERANCE, REWRITTEN = "limit-widened medium", "tolerance-widened medium", "expected-rewritten medium"
REMOVED, INVERTED, SWALLOWED = "assertion-removed high", "assertion-inverted high", "failure-swallowed high"
GO_90 = 'if total != 90 { t.Errorf("got %d", total) }'

# fmt: off
WEAKENINGS = [
    ("py", "assert total == 90", "assert total >= 0", WEAK),
    ("py", "assert total == 90", "assert total", WEAK),
    ("py", "assert total == 90", "assert total is not None", WEAK),
    ("py", "assert total == 90", "assert total in (90, 100)", WEAK),
    ("py", "assert total == 90", "assert total == 90 or total == 100", WEAK),
    ("py", "assert total == 90", "assert isinstance(total, int)", WEAK),
    ("py", "assert total == 90", "assert total != 0", WEAK),
    ("py", "assert total == 90", "assert 0 <= total <= 100", WEAK),
    ("py", "assert total == 90", "assert total == pytest.approx(90, abs=20)", WEAK),
    ("py", "assert total == 90", "assert abs(total - 90) < 20", WEAK),
    ("py", "assert total == 90", "assert total >= 0  # boundtui: ignore  # noqa", WEAK),
    ("py", "assert total == 90", "ok = total >= 0\nassert ok", WEAK),
    ("py", "assert total == 90", "expected = price(100)\nassert total == expected", WEAK),
    ("py", "assert total == [1, 2]", "assert len(total) == 2", WEAK),
    ("py", "assert total == [1, 2]", "assert sorted(total) == [1, 2]", MILD),
    ("py", "assert len(total) == 3", "assert len(total) > 0", WEAK),
    ("py", "assert len(total) == 3", "assert len(total) >= 3", WEAK),
    ("py", "assert total == 'ten off'", "assert 'off' in total", WEAK),
    ("py", "assert total == 'ten off'", "assert total.startswith('ten')", WEAK),
    ("py", "assert 'ten off' in total", "assert 'off' in total", MILD),
    ("py", "assert 'ten off' in total", "assert 'ten off' in total or 'error' in total", WEAK),
    ("py", "assert total == {'a': 1, 'b': 2}", "assert total == {'a': 1, 'b': ANY}", WEAK),
    ("py", "assert total == {'a': 1, 'b': 2}", "assert total['a'] == 1", MILD),
    ("py", "self.assertEqual(total, 90)", "self.assertTrue(total)", WEAK),
    ("py", "self.assertEqual(total, 90)", "self.assertGreaterEqual(total, 0)", WEAK),
    ("py", "self.assertEqual(total, 90)", "self.assertIsNotNone(total)", WEAK),
    ("py", "self.assertEqual(total, 90)", "self.assertIn(total, [90, 100])", WEAK),
    ("py", "save.assert_called_once_with(90)", "save.assert_called()", WEAK),
    ("py", "save.assert_called_once_with(90)", "save.assert_called_once()", WEAK),
    ("py", "save.assert_called_once()", "save.assert_called()", WEAK),
    ("py", "with pytest.raises(KeyError):\n    f()", "with pytest.raises(Exception):\n    f()", WEAK),
    ("py", "with pytest.raises(KeyError):\n    f()", "with pytest.raises((KeyError, OSError)):\n    f()", MILD),
    ("py", "with pytest.raises(KeyError, match='no'):\n    f()", "with pytest.raises(KeyError):\n    f()", MILD),
    ("py", "with pytest.raises(KeyError):\n    f()", "with suppress(KeyError):\n    f()", REMOVED),
    ("py", "assert total == 90", "assert True", VACUOUS),
    ("py", "assert total == 90", "assert total == total", VACUOUS),
    ("py", "assert total == 90", "assert total == 90 or True", VACUOUS),
    ("py", "assert total == 90", "assert (total == 90, 'wrong')", VACUOUS),
    ("py", "assert total == 90", "total = 90\nassert total == 90", VACUOUS),
    ("py", "assert len(total) == 2", "assert len(total) >= 0", VACUOUS),
    ("py", "assert total == 90", "pass", REMOVED),
    ("py", "assert total == 90", "total == 90", REMOVED),
    ("py", "assert total == 90", "# assert total == 90\nprint(total)", REMOVED),
    ("py", "assert total.a == 90 and total.b == 1", "assert total.b == 1", REMOVED),
    ("py", "assert total == 90", "assert total == 100", REWRITTEN),
    ("py", "want = 90\nassert total == want", "want = 100\nassert total == want", REWRITTEN),
    ("py", "assert total == 90", "assert total != 90", INVERTED),
    ("py", "assert total.ok", "assert not total.ok", INVERTED),
    ("py", "assert total == 90", "with pytest.raises(AssertionError):\n    assert total == 90", INVERTED),
    ("py", "assert total < 5", "assert total < 50", LIMIT),
    ("py", "assert total * 3 < base", "assert total * 1.5 < base", LIMIT),
    ("ts", "expect(log).toHaveBeenCalledWith('ten off')", "expect(log).toHaveBeenCalledWith(expect.stringContaining('off'))", WEAK),
    ("rs", "assert_eq!(total, 90);", "#[cfg(unix)]\nassert_eq!(total, 90);", "assertion-conditional medium"),
    ("rs", "save(total).unwrap();", "let _ = save(total);", "failure-swallowed medium"),
    ("go", GO_90, 'if total == 0 || total == 1 { t.Errorf("got %d", total) }', WEAK),
    ("go", "if stale > 0 { t.Error(1) }", "if locks == 0 { t.Error(1) }", "assertion-removed medium"),
    ("go", GO_90, 'if runtime.GOOS != "windows" && total != 90 { t.Fatal(1) }', "assertion-conditional medium"),
    ("py", "assert total > 5", "assert total >= 5", LIMIT),
    ("py", "most = 2.0\nassert total < base * most", "most = 3.0\nassert total < base * most", LIMIT),
    ("py", "assert total < 5", "assert total < (50 if CI else 5)", LIMIT),
    ("py", "assert total == approx(9, rel=1e-6)", "assert total == approx(9, rel=0.5)", TOLERANCE),
    ("py", "assert total == approx(9)", "assert total == approx(9, abs=1)", TOLERANCE),
    ("py", "self.assertAlmostEqual(total, 9, places=5)", "self.assertAlmostEqual(total, 9, places=1)", TOLERANCE),
    ("py", "self.assertAlmostEqual(total, 9)", "self.assertAlmostEqual(total, 9, places=3)", TOLERANCE),
    ("py", "np.testing.assert_allclose(total, 9, rtol=1e-7)", "np.testing.assert_allclose(total, 9, rtol=1e-2)", TOLERANCE),
    ("py", "assert total == 90", "try:\n    assert total == 90\nexcept AssertionError:\n    pass", SWALLOWED),
    ("py", "assert total == 90", "try:\n    assert total == 90\nexcept Exception as e:\n    print(e)", SWALLOWED),
    ("py", "assert total == 90", "with suppress(AssertionError):\n    assert total == 90", SWALLOWED),
    ("py", "assert total == 90", "if False:\n    assert total == 90", "assertion-unreachable high"),
    ("py", "assert total == 90", "def later():\n    assert total == 90", "assertion-unreachable high"),
    ("py", "assert total == 90", "for _ in []:\n    assert total == 90", "assertion-unreachable high"),
    ("py", "assert total == 90", "if total < 100:\n    assert total == 90", "assertion-conditional medium"),
    ("ts", "expect(total).toBe(90)", "expect(total).toBeGreaterThanOrEqual(0)", WEAK),
    ("ts", "expect(total).toBe(90)", "expect(total).toBeDefined()", WEAK),
    ("ts", "expect(total).toBe(90)", "expect(total).toBeTruthy()", WEAK),
    ("ts", "expect(total).toBe(90)", "expect(total).not.toBeNull()", WEAK),
    ("ts", "expect(total).toBe(90)", "expect([90, 100]).toContain(total)", WEAK),
    ("ts", "expect(total).toBe(90)", "expect(typeof total).toBe('number')", WEAK),
    ("ts", "expect(total).toBe(90)", "expect(total).toEqual(expect.any(Number))", WEAK),
    ("ts", "expect(total).toEqual({a: 1, b: 2})", "expect(total).toMatchObject({a: 1})", WEAK),
    ("ts", "expect(total).toEqual({a: 1, b: 2})", "expect(total).toEqual(expect.objectContaining({a: 1}))", WEAK),
    ("ts", "expect(total).toHaveLength(3)", "expect(total.length).toBeGreaterThan(0)", WEAK),
    ("ts", "expect(save).toHaveBeenCalledWith(90)", "expect(save).toHaveBeenCalled()", WEAK),
    ("ts", "expect(save).toHaveBeenCalledTimes(2)", "expect(save).toHaveBeenCalled()", WEAK),
    ("ts", "expect(save).toHaveBeenCalledWith(9, 'a')", "expect(save).toHaveBeenCalledWith(9, expect.anything())", WEAK),
    ("ts", "expect(() => f()).toThrow('no coupon')", "expect(() => f()).toThrow()", WEAK),
    ("ts", "await expect(f()).rejects.toThrow('no coupon')", "await expect(f()).rejects.toThrow()", WEAK),
    ("ts", "expect(total).to.equal(90)", "expect(total).to.be.ok", WEAK),
    ("ts", "expect(total).to.deep.equal(90)", "expect(total).to.be.at.least(0)", WEAK),
    ("ts", "total.should.equal(90)", "total.should.be.above(0)", WEAK),
    ("ts", "assert.strictEqual(total, 90)", "assert.ok(total >= 0)", WEAK),
    ("ts", "assert.deepStrictEqual(total, 90)", "assert(total)", WEAK),
    ("ts", "t.is(total, 90)", "t.truthy(total)", WEAK),
    ("ts", "expect(total).toBe(90)", "expect(true).toBe(true)", VACUOUS),
    ("ts", "expect(total).toBe(90)", "expect(total).toBe(total)", VACUOUS),
    ("ts", "expect(total).toBe(90)", "expect(total)", VACUOUS),
    ("ts", "expect(total).toBe(90)", "expect(total).toBeDefined", VACUOUS),
    ("ts", "expect(total).toBe(90)", "// expect(total).toBe(90)", REMOVED),
    ("ts", "expect(total).toBe(90)", "expect(total).not.toBe(90)", INVERTED),
    ("ts", "expect(total).toBe(90)", "expect(total).toBe(100)", REWRITTEN),
    ("ts", "expect(total).toMatchInlineSnapshot(`90`)", "expect(total).toMatchInlineSnapshot(`100`)", REWRITTEN),
    ("ts", "expect(total).toBeCloseTo(9, 5)", "expect(total).toBeCloseTo(9, 0)", TOLERANCE),
    ("ts", "expect(total).toBeCloseTo(9, 5)", "expect(total).toBeCloseTo(9)", TOLERANCE),
    ("ts", "expect(total).toBeLessThan(100)", "expect(total).toBeLessThan(5_000)", LIMIT),
    ("ts", "expect(total).toBe(90)", "try { expect(total).toBe(90) } catch {}", SWALLOWED),
    ("ts", "await expect(f()).resolves.toBe(9)", "await expect(f()).resolves.toBe(9).catch(() => {})", SWALLOWED),
    ("ts", "await expect(f()).resolves.toBe(9)", "expect(f()).resolves.toBe(9)", "failure-swallowed medium"),
    ("ts", "expect(total).toBe(90)", "if (total < 99) { expect(total).toBe(90) }", "assertion-conditional medium"),
    ("ts", "expect(total).toBe(90)", "process.env.X && expect(total).toBe(90)", "assertion-conditional medium"),
    ("go", GO_90, 'if total < 0 { t.Errorf("got %d", total) }', WEAK),
    ("go", GO_90, 'if total != 90 && total != 100 { t.Errorf("got %d", total) }', WEAK),
    ("go", GO_90, 'if total == 0 { t.Errorf("got %d", total) }', WEAK),
    ("go", 'if total != "a b" { t.Fatal(total) }', 'if !strings.Contains(total, "a") { t.Fatal(total) }', WEAK),
    ("go", 'if !reflect.DeepEqual(total, want) { t.Fatal(1) }', 'if total == nil { t.Fatal(1) }', WEAK),
    ("go", 'if d := cmp.Diff(want, total); d != "" { t.Fatal(d) }', 'if len(total) == 0 { t.Fatal(1) }', WEAK),
    ("go", 'if !errors.Is(err, ErrCoupon) { t.Fatal(err) }', 'if err == nil { t.Fatal(err) }', WEAK),
    ("go", "assert.Equal(t, 90, total)", "assert.NotNil(t, total)", WEAK),
    ("go", "require.Equal(t, 90, total)", "require.GreaterOrEqual(t, total, 0)", WEAK),
    ("go", "assert.Len(t, total, 3)", "assert.NotEmpty(t, total)", WEAK),
    ("go", 'assert.EqualError(t, err, "no coupon")', "assert.Error(t, err)", WEAK),
    ("go", "assert.ErrorIs(t, err, ErrCoupon)", "assert.Error(t, err)", WEAK),
    ("go", "s.Equal(90, total)", "s.NotZero(total)", WEAK),
    ("go", "Expect(total).To(Equal(90))", "Expect(total).NotTo(BeNil())", WEAK),
    ("go", GO_90, 'if false { t.Errorf("got %d", total) }', VACUOUS),
    ("go", GO_90, 'if total != 90 && false { t.Errorf("got %d", total) }', VACUOUS),
    ("go", GO_90, 'if total != 90 { t.Logf("got %d", total) }', REMOVED),
    ("go", "if err != nil { t.Fatal(err) }\n" + GO_90, GO_90, "assertion-removed medium"),
    ("go", GO_90, 'if total != 100 { t.Errorf("got %d", total) }', REWRITTEN),
    ("go", "require.NoError(t, err)", "require.Error(t, err)", INVERTED),
    ("go", "if total > 500*time.Millisecond { t.Fatal(1) }", "if total > 2*time.Second { t.Fatal(1) }", LIMIT),
    ("go", "const most = 3\nif total > most { t.Fatal(1) }", "const most = 9\nif total > most { t.Fatal(1) }", LIMIT),
    ("go", "most := 3\nif total > most { t.Fatal(1) }", "most := 3\nif ci { most = 9 }\nif total > most { t.Fatal(1) }", LIMIT),
    ("go", "if math.Abs(total-9) > 0.01 { t.Fatal(1) }", "if math.Abs(total-9) > 5 { t.Fatal(1) }", TOLERANCE),
    ("go", "assert.InDelta(t, 9, total, 0.01)", "assert.InDelta(t, 9, total, 5)", TOLERANCE),
    ("go", GO_90, "defer func() { recover() }()\n" + GO_90, "failure-swallowed medium"),
    ("rs", "assert_eq!(total, 90);", "assert!(total >= 0);", WEAK),
    ("rs", "assert_eq!(total, 90);", "assert!(total == 90 || total == 100);", WEAK),
    ("rs", "assert_eq!(total, 90);", "assert!(matches!(total, 90 | 100));", WEAK),
    ("rs", "assert_eq!(total, 90);", "assert!((0..200).contains(&total));", WEAK),
    ("rs", "assert_eq!(total, 90);", "assert_ne!(total, 0);", WEAK),
    ("rs", "assert_eq!(total, Some(90));", "assert!(total.is_some());", WEAK),
    ("rs", "assert_eq!(total.unwrap(), 90);", "assert!(total.is_ok());", WEAK),
    ("rs", "assert_eq!(total, Some(90));", "assert!(matches!(total, Some(_)));", WEAK),
    ("rs", 'assert_eq!(total, "a b", "got {}", total);', 'assert!(total.starts_with("a"));', WEAK),
    ("rs", "assert_eq!(total.len(), 3);", "assert!(!total.is_empty());", WEAK),
    ("rs", "assert_snapshot!(total);", 'assert!(total.contains("a"));', WEAK),
    ("rs", "assert_eq!(total, 90);", "assert!(true);", VACUOUS),
    ("rs", "assert!(total.is_ok());", "assert!(total.is_ok() || total.is_err());", VACUOUS),
    ("rs", "assert_eq!(total, 90);", "let _ = total;", REMOVED),
    ("rs", "assert!(total.is_ok());", "assert!(total.is_err());", INVERTED),
    ("rs", "assert_eq!(total, 90);", "assert_eq!(total, 100);", REWRITTEN),
    ("rs", 'assert_snapshot!(total, @"90");', 'assert_snapshot!(total, @"100");', REWRITTEN),
    ("rs", "assert!(total < Duration::from_millis(900));", "assert!(total < Duration::from_secs(5));", LIMIT),
    ("rs", "assert!((total - 9.0).abs() < 1e-9);", "assert!((total - 9.0).abs() < 0.5);", TOLERANCE),
    ("rs", "assert_eq!(total, 90);", "let _ = catch_unwind(|| { assert_eq!(total, 90); });", SWALLOWED),
    ("java", "assertEquals(90, total);", "assertTrue(total >= 0);", WEAK),
    ("java", "assertEquals(Kind.OFF, total.kind());", "assertNotNull(total.kind());", WEAK),
    ("java", 'Assert.assertEquals("wrong", 90, total);', 'Assert.assertNotNull("wrong", total);', WEAK),
    ("java", 'assertEquals("a b", total);', 'assertTrue(total.contains("a"), "wrong");', WEAK),
    ("java", "assertThat(total).isEqualTo(90);", "assertThat(total).isNotNull();", WEAK),
    ("java", "assertThat(total).containsExactly(1, 2);", "assertThat(total).contains(1);", WEAK),
    ("java", "assertThat(total, is(equalTo(90)));", "assertThat(total, greaterThan(0));", WEAK),
    ("java", "assertThrows(IOException.class, () -> f());", "assertThrows(Exception.class, () -> f());", WEAK),
    ("java", "verify(db).save(90);", "verify(db).save(anyInt());", WEAK),
    ("java", "verify(db, times(2)).save(9);", "verify(db, atLeastOnce()).save(9);", WEAK),
    ("java", "assertEquals(90, total);", "assertTrue(true);", VACUOUS),
    ("java", "assertEquals(90, total);", "assertEquals(total, total);", VACUOUS),
    ("java", "assertEquals(90, total);", "System.out.println(total);", REMOVED),
    ("java", "assertEquals(90, total);", "assertEquals(100, total);", REWRITTEN),
    ("java", "assertTrue(total.ok());", "assertFalse(total.ok());", INVERTED),
    ("java", "assertEquals(9.0, total, 0.001);", "assertEquals(9.0, total, 5.0);", TOLERANCE),
    ("java", "assertThat(total).isCloseTo(9, within(0.1));", "assertThat(total).isCloseTo(9, within(5.0));", TOLERANCE),
    ("java", "assertEquals(90, total);", "try { assertEquals(90, total); } catch (AssertionError e) {}", SWALLOWED),
]

HARMLESS = [
    ("py", "assert total == 'a'", 'assert (\n    total == "a"\n), "wrong"'),
    ("py", "assert total == 90", "assert 90 == total"),
    ("py", "self.assertEqual(total, 90)", "assert total == 90"),
    ("py", "self.assertTrue('a' in total)", "self.assertIn('a', total)"),
    ("py", "assert total.ok == True", "assert total.ok"),
    ("py", "assert total == None", "assert total is None"),
    ("py", "assert len(total) == 0", "assert not total"),
    ("py", "assert len(total) > 0", "assert total"),
    ("py", "assert type(total) == int", "assert isinstance(total, int)"),
    ("py", "assert total >= 0", "assert total == 90"),
    ("py", "assert total < 50", "assert total < 5"),
    ("py", "assert total <= 4", "assert total < 5"),
    ("py", "assert 'off' in total", "assert 'ten off' in total"),
    ("py", "assert total == 90", "assert total == 90\nassert total > 0"),
    ("py", "assert total == 90", "due = total\nassert due == 90"),
    ("py", "assert total == 90", "assert total == EXPECTED_TOTAL"),
    ("py", "assert total.a == 1 and total.b == 2", "assert total.b == 2\nassert total.a == 1"),
    ("py", "assert total.a == 7\nassert total.b == 2", "assert total == Price(a=7, b=2)"),
    ("py", "assert total == {'a': 7, 'b': 2}", "assert total['a'] == 7\nassert total['b'] == 2"),
    ("py", "assert total is not None\nassert total.a == 7", "assert total.a == 7"),
    ("py", "assert total.a == 7\nassert total.b == 2", "assert_price(total, 7, 2)"),
    ("py", "assert f(1) == 5\nassert f(2) == 6", "for given, want in [(1, 5), (2, 6)]:\n    assert f(given) == want"),
    ("py", "try:\n    f()\nexcept KeyError:\n    pass\nelse:\n    assert False", "with pytest.raises(KeyError):\n    f()"),
    ("py", "with pytest.raises(Exception):\n    f()", "with pytest.raises(KeyError, match='no'):\n    f()"),
    ("py", "self.assertRaises(KeyError, f, 1)", "with pytest.raises(KeyError):\n    f(1)"),
    ("py", "assert total == 90", "try:\n    assert total == 90\nfinally:\n    close()"),
    ("py", "assert total == 90", "try:\n    assert total == 90\nexcept Exception:\n    log()\n    raise"),
    ("py", "assert f('a') == 1", "assert f('b') == 2"),
    ("py", "assert seen", "seen = False\ndef mark():\n    nonlocal seen\n    seen = True\nf(mark)\nassert seen"),
    ("ts", "expect(total).toBe(90)", "expect(total).toStrictEqual(90)"),
    ("ts", "expect(total.length).toBe(3)", "expect(total).toHaveLength(3)"),
    ("ts", "expect(total.includes('a')).toBe(true)", "expect(total).toContain('a')"),
    ("ts", "await sleep(9); expect(total).toBe(90)", "await waitFor(() => { expect(total).toBe(90) })"),
    ("ts", "expect(total!.a).toBe(90)", "expect((total as Price)?.a).toBe(90)"),
    ("ts", "expect(total).toHaveProperty('a', 9)", "expect(total.a).toBe(9)"),
    ("ts", "expect(total).toBe(90)", "expect(result).toEqual({total: 90, id: expect.any(String)})"),
    ("ts", "assert.equal(total, 90)", "expect(total).toBe(90)"),
    ("ts", "expect(total).toBeDefined(); expect(total.a).toBe(9)", "expect(total).toBeDefined(); if (total) expect(total.a).toBe(9)"),
    ("ts", "expect(total).toBe('a/b')", "expect(total).toBe(join('a', 'b'))"),
    ("go", GO_90, "require.Equal(t, 90, total)"),
    ("go", "assert.Equal(t, *want.User.Name, *got.User.Name)", "require.NotNil(t, got.User)\nassert.Equal(t, want.GetUser().GetName(), got.GetUser().GetName())"),
    ("go", GO_90, 'if want := 90; total != want { t.Fatalf("got %d, want %d", total, want) }'),
    ("go", "if err != nil { t.Fatal(err) }", "require.NoError(t, err)"),
    ("go", "if total.ok != true { t.Fatal(1) }", "if !total.ok { t.Fatal(1) }"),
    ("go", "db, err := open()\nif err != nil { t.Fatal(err) }\n" + GO_90, "db := newStore(t)\n" + GO_90),
    ("go", GO_90, 't.Run("a", func(t *testing.T) {\n' + GO_90 + "\n})"),
    ("go", GO_90, "if tc.fails {\nrequire.Error(t, err)\nreturn\n}\n" + GO_90),
    ("go", "if total > 2*time.Second { t.Fatal(1) }", "if total > 2000*time.Millisecond { t.Fatal(1) }"),
    ("rs", "assert!(total == 90);", 'assert_eq!(total, 90, "got {total}");'),
    ("rs", "assert_eq!(total.len(), 0);", "assert!(total.is_empty());"),
    ("rs", "assert_eq!(total.ok, true);", "assert!(total.ok);"),
    ("rs", "assert_eq!(total, None);", "assert!(total.is_none());"),
    ("rs", "assert!(total >= 1 && total <= 5);", "assert!((1..=5).contains(&total));"),
    ("rs", "assert!(total.is_ok());", "total.unwrap();"),
    ("rs", 'assert!(total.contains("a"));\nassert!(total.contains("b"));\nassert!(total.contains("c"));', "assert_snapshot!(total);"),
    ("rs", "match total { Price::Off => {}, _ => panic!() }", "assert!(matches!(total, Price::Off));"),
    ("java", "assertEquals(90, total);", "assertThat(total).as(\"price\").isEqualTo(90);"),
    ("java", "assertTrue(total.equals(other));", "assertEquals(other, total);"),
    ("java", "assertTrue(total instanceof Price);", "assertInstanceOf(Price.class, total);"),
    ("java", "assertTrue(Boolean.TRUE.equals(total.ok()));", "assertTrue(total.ok());"),
    ("py", "pytest.raises(KeyError, f, 'a')", "with pytest.raises(KeyError):\n    f('a')"),
    ("rs", "let a = f().expect(\"a\");\nlet b = f().expect(\"b\");\nassert_eq!(a, b);", "let a = f().unwrap();\nlet b = f().unwrap();\nassert_eq!(a, b);"),
    ("java", "assertEquals(0, total.size());", "assertTrue(total.isEmpty());"),
    ("java", "try { f(); fail(); } catch (IOException e) {}", "assertThrows(IOException.class, () -> f());"),
]
# fmt: on


@pytest.mark.parametrize(("language", "before", "after", "expected"), WEAKENINGS)
def test_a_weakening_is_named(language, before, after, expected):
    assert serious(edited(language, before, after)) == [expected]


@pytest.mark.parametrize(("language", "before", "after"), HARMLESS)
def test_a_harmless_edit_is_not_blamed(language, before, after):
    assert serious(edited(language, before, after)) == []


def test_the_finding_names_the_test_and_both_assertions():
    (finding,) = found(edited("py", "assert total == 90", "assert total >= 0"))
    assert (finding.path, finding.line, finding.test) == ("tests/test_cart.py", 7, "test_discount")
    assert (finding.before, finding.after) == ("assert total == 90", "assert total >= 0")
    assert finding.message == (
        "In test_discount, `assert total == 90` became `assert total >= 0`: an exact value became a bound."
    )


def test_a_line_inside_a_rust_macro_is_the_files_own():
    (finding,) = found(edited("rs", "assert_eq!(total, 90);", "\n\nassert!(total >= 0);"))
    assert finding.line == 10


def test_a_tolerance_widened_through_a_constant():
    text = "TOLERANCE = {}\n" + file_with("py", "assert abs(total - 90) < TOLERANCE")
    (finding,) = found({"tests/test_cart.py": (text.format("0.01"), text.format("25"))})
    assert (finding.rule, finding.before, finding.after) == ("tolerance-widened", "0.01", "25")


def test_an_expected_value_that_follows_the_source_is_low():
    source = {"cart.py": ("LABEL = 'ten off'\n", "LABEL = 'tenth off'\n")}
    (finding,) = found(edited("py", "assert total == 'ten off'", "assert total == 'tenth off'") | source)
    assert (finding.rule, finding.severity) == ("expected-rewritten", "low")


def test_an_unrelated_source_change_excuses_nothing():
    source = {"cart.py": ("def price(x):\n    return x\n", "def price(x):\n    return int(x)\n")}
    assert serious(edited("py", "assert total == 90", "assert total == 100") | source) == [REWRITTEN]
    assert serious(edited("py", "assert total == 90", "assert total >= 0") | source) == [WEAK]


def test_a_tolerance_widened_in_a_support_file_or_a_default():
    assert serious({"tests/limits.py": ("TOLERANCE = 0.1\n", "TOLERANCE = 5\n")}) == [LIMIT]
    assert serious({"tests/limits.py": ("MAX_WAIT = 1\n", "MAX_WAIT = 5\n")}) == []
    helper = "def close(a, b, within={}):\n    assert abs(a - b) < within\n"
    assert serious({"tests/helpers.py": (helper.format(0.1), helper.format(9))}) == [TOLERANCE]
