import os
import subprocess

import pytest

from tulips.export.flatten import flatten_modules
from tulips.export.minify import LINE_LENGTH, minify_rust

# Every construct here is one that a token-based minifier could break.
PROGRAM = r"""
use std::cmp::{Reverse, max};

/// Named like a type of `std`.
struct Cell {
    position: usize,
    // Not exported.
    omitted_field: Result<u8, u8>,
    width: usize,
}

impl Cell {
    #[inline(always)]
    fn len(&self) -> usize {
        self.position + self.width
    }
}

fn first(value: usize) -> usize {
    value - -1i32 as u8 as usize % 254
}

fn main() {
    let cell = Cell {
        position: 2,
        // Not exported.
        omitted_field: Ok(1),
        width: 3,
    };
    let mut values: Vec<_> = (1..=cell.len()).map(first).collect();
    values.sort_by_key(|&value| Reverse(value));
    let position = values.iter().position(|&value| value == 1).unwrap();
    let count = |offset: usize| max(values.len(), offset);
    // Not exported.
    if position > 0 {
        panic!("omitted");
    }
    let is_less = (position as i32) < -1 || position != values.iter().count();
    println!("{position} {} {is_less:?} // {{}} '\"' {}", count(0), '/');
}

#[cfg(test)]
mod tests {
    fn omitted_test() {}
}
"""


def run_rust(source, directory):
    (directory / "program.rs").write_text(source)
    rustc = os.environ.get("EXPORT_RUSTC", "rustc")
    subprocess.run([rustc, "--edition", "2024", "program.rs"], cwd=directory, check=True)
    return subprocess.run([directory / "program"], capture_output=True, text=True).stdout


def minify_body(source):
    """Return the minified `source` without the macro that starts every result."""
    return minify_rust(source, "main").partition("}}")[2]


def test_minified_program_behaves_as_its_source(tmp_path):
    minified = minify_rust(PROGRAM, "main")
    assert run_rust(minified, tmp_path) == "3 5 true // {} '\"' /\n"
    assert not any(name in minified for name in ("omitted", "Cell", "width", "is_less", "Named"))
    assert minified.count("position") == 1


def test_std_names_need_no_declaration():
    minified = minify_body("fn main() { own_function(x.rem_euclid(BTreeMap::<OwnType>::new())) }")
    assert all(name in minified for name in ("rem_euclid", "BTreeMap", "new", "main"))
    assert "own" not in minified.lower()


@pytest.mark.parametrize("source", ["1 & &2", "1 < -2", "1 / *2", "1 | |_|2", "1 ..2", "1 as u8"])
def test_spaces_that_separate_tokens_are_kept(source):
    assert minify_body(source).count(" ") == (2 if " as " in source else 1)


def test_long_output_is_wrapped_between_tokens():
    lines = minify_body("let value = 1;\n" * 2000).splitlines()
    assert len(lines) > 10
    assert all(line.endswith("let") and len(line) < LINE_LENGTH + 20 for line in lines[:-1])


def test_flattened_modules_keep_their_private_items_apart(tmp_path):
    sources = [
        ("outer/mod", "mod inner;\nuse std::cmp::max;\npub const SHARED: usize = max_of();\n"
         "const fn max_of() -> usize { LIMIT }\nconst LIMIT: usize = 1;\n"),
        ("outer/inner", "use super::SHARED;\nuse std::cmp::{max, min};\nconst LIMIT: usize = 20;\n"
         "pub(crate) fn add() -> usize { min(LIMIT, 99) + max(SHARED, 0) }\n"),
        ("gated", "//! Doc.\n#![cfg(all())]\npub fn add() -> usize { 300 }\n"),
        ("top", 'pub fn main() { print!("{}", crate::outer::inner::add() + gated::add()) }\n'),
    ]  # fmt: skip
    assert run_rust(minify_rust(flatten_modules(sources), "main"), tmp_path) == "321"
