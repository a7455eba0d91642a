use proptest::prelude::*;

use super::*;
use crate::testing::{Checked, seeded, with_file};

/// A file's start, a test, and its end. `§` stands for a test's number.
const FILES: [(&str, &str, &str, &str); 5] = [
    (
        "test_cart.py",
        "import pytest\nfrom unittest.mock import Mock\n\nclass TestCart:\n",
        "    # TEST_ID: TC-§\n    # WHY: a total is owed\n    @pytest.mark.slow\n    def test_§(self):\n        cart = Cart(§)\n        assert True\n        assert cart.total == 1  # utf: ignore[low-score] later\n\n",
        "def helper():\n    assert True\n",
    ),
    (
        "cart.test.ts",
        "import { it, describe, assert } from 'vitest';\nconst { equal } = assert;\ndescribe('cart', () => {\n  describe('total', () => {\n",
        "    // TEST_ID: TC-§\n    it('adds §', () => {\n      const cart = make(§);\n      equal(1, 1);\n    });\n\n",
        "  });\n});\n",
    ),
    (
        "CartTest.java",
        "package shop;\nimport org.junit.Test;\nclass CartTest {\n",
        "  /** TEST_ID: TC-§ */\n  @Test\n  void adds§() {\n    var cart = new Cart(§);\n    assertTrue(true);\n  }\n\n",
        "}\n",
    ),
    (
        "cart_test.go",
        "package shop\nimport \"testing\"\n",
        "// TEST_ID: TC-§\nfunc Test§(t *testing.T) {\n\tif total(§) != 1 {\n\t\tt.Fail()\n\t}\n}\n\n",
        "",
    ),
    (
        "cart_test.cc",
        "#include <gtest/gtest.h>\nnamespace shop {\n",
        "// TEST_ID: TC-§\nTEST(Cart, Adds§) {\n  int total = Total(§);\n  EXPECT_EQ(1, 1);\n}\n\n",
        "}  // namespace shop\n",
    ),
];

/// Three tests, made large by blank lines at the end.
fn large(file: usize) -> (&'static str, String) {
    let (path, start, test, end) = FILES[file];
    let tests = ["1", "2", "3"].map(|number| test.replace('§', number));
    (path, [start, &tests.concat(), end, &"\n".repeat(LEAST_BYTES)].concat())
}

fn read(path: &str, text: &str, memory: &mut EditMemory) -> Checked {
    Checked::of(text, with_file(path, text, |file| Outline::of(&file, Some(memory))).unwrap())
}

fn shown(checked: &Checked) -> String {
    let tests = checked.outline.tests.iter().map(|test| (&test.name, test.span, test.code_hash, &test.contract));
    let suites = checked.outline.suites.iter().map(|suite| suite.span);
    format!("{:#?}", (tests.collect::<Vec<_>>(), suites.collect::<Vec<_>>(), &checked.judgement))
}

#[test]
fn typing_in_one_test_reads_only_that_test_and_a_pause_reads_all() {
    for file in 0..FILES.len() {
        let ((path, mut text), mut memory) = (large(file), EditMemory::default());
        read(path, &text, &mut memory);
        let at = text.find("(2)").unwrap() + 1;
        for (offset, letter) in "f(g[1], 2) + ".char_indices() {
            text.insert(at + offset, letter);
            memory.tidy();
            let names = read(path, &text, &mut memory).names().concat();
            assert!(memory.is_provisional() && names.contains('1') && names.contains('3'), "{path} at {offset}");
        }
        assert_eq!(shown(&read(path, &text, &mut memory)), shown(&Checked::new(path, &text)), "{path}");
        memory.settle();
        read(path, &text, &mut memory);
        assert!(!memory.is_provisional(), "{path}");
    }
}

#[test]
fn a_new_test_or_import_makes_a_whole_reading() {
    let (path, text) = large(0);
    for added in ["    def test_new(self):\n        pass\n", "        from checks import holds\n", "total = 1\n"] {
        let mut memory = EditMemory::default();
        read(path, &text, &mut memory);
        let edited = text.replacen("later\n", &format!("later\n{added}"), 1);
        assert_eq!(shown(&read(path, &edited, &mut memory)), shown(&Checked::new(path, &edited)));
        assert!(!memory.is_provisional(), "{added}");
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn an_edit_that_leaves_the_code_sound_gives_what_a_whole_reading_does(
        file in 0..FILES.len(),
        place in any::<prop::sample::Index>(),
        edits in prop::collection::vec((0..60_usize, 0..4_usize, "[a1 \né(}\"]{0,2}|\n\n|WHY: a"), 1..5),
    ) {
        let ((path, text), mut memory) = (large(file), EditMemory::default());
        read(path, &text, &mut memory);
        for (offset, length, inserted) in edits {
            let mut text = text.clone();
            let start = text.floor_char_boundary(place.index(text.len() - LEAST_BYTES) + offset);
            text.replace_range(start..text.floor_char_boundary(start + length), &inserted);
            let typed = read(path, &text, &mut memory);
            if with_file(path, &text, |file| file.parse(None).unwrap().form.first_error().is_none()) {
                prop_assert_eq!(shown(&typed), shown(&Checked::new(path, &text)), "{}", text.trim_end());
            }
        }
    }
}
