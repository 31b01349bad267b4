"""Multi-file bots. Each plays the first free tile from an offset that comes from a data file."""

C_PROJECT = {
    "main.c": """#pragma GCC optimize("O3,inline")
#include <stdio.h>
#include "field/field.h"
#include "field/field.h" // Skipped by its guard.
#ifdef LOCAL
#include "missing.h"
#endif
static const int OFFSETS[] = {
#include \\
    "offsets é.inc"
};
int main(void) {
    char rows[16][17];
    int width, height, turns;
    scanf("%d %d %*d %*d %*d %*d %*s %*s", &width, &height);
    while (scanf("%d %*d %*d", &turns) == 1) {
        for (int row = 0; row < height; row++) scanf("%s", rows[row]);
        int tile = find_free_tile(rows, width, height, OFFSETS[turns % 3] + SHIFT);
        printf("%d %d\\n", tile / width, tile % width);
        fflush(stdout);
    }
}
""",
    "offsets é.inc": "5, 17,\n40",
    "common.h": "#ifndef COMMON\n#define COMMON\n#ifndef SHIFT\n#define SHIFT 1\n#endif\n#endif\n",
    "field/field.h": """#pragma once
#include "../common.h"
int find_free_tile(char rows[16][17], int width, int height, int offset);
""",
    "field/field.c": """#include "field.h"
#include "../common.h"
int find_free_tile(char rows[16][17], int width, int height, int offset) {
    for (int index = 0; index < width * height; index++) {
        int tile = (index + offset) % (width * height);
        char letter = rows[tile / width][tile % width];
        if (letter == 'S' || letter == 'G') return tile;
    }
    return 0;
}
""",
}
CPP_PROJECT = {
    name.replace(".c", ".cpp"): text.replace("<stdio.h>", "<cstdio>")
    for name, text in C_PROJECT.items()
}

_RUST_MAIN = """
fn main() {
    let mut lines = std::io::stdin().lines().map(Result::unwrap);
    let height: usize = lines.next().unwrap().split(' ').nth(1).unwrap().parse().unwrap();
    lines.nth(1);
    while let Some(turns) = lines.next() {
        let rows: Vec<String> = lines.by_ref().skip(1).take(height).collect();
        let (row, col) = field::find_free_tile(&rows, get_offset(turns.parse().unwrap()));
        println!("{row} {col} {}", include_str!("comment.txt").trim());
    }
}
"""
_RUST_FIELD = """mod tiles;
pub fn find_free_tile(rows: &[String], offset: usize) -> (usize, usize) {
    let (tiles, width) = (rows.concat().into_bytes(), rows[0].len());
    let mut indices = (0..tiles.len()).map(|index| (index + offset) % tiles.len());
    let tile = indices.find(|&tile| crate::field::tiles::is_free(tiles[tile])).unwrap_or(0);
    (tile / width, tile % width)
}
"""
_RUST_TILES = "pub fn is_free(tile: u8) -> bool { tile == b'S' || tile == b'G' } // mod no;"
_OFFSETS = bytes(range(255, -1, -1)) * 40
RUST_PROJECT = {
    "main.rs": """mod field;
#[cfg(test)]
mod tests;
mod outer { #[path = "other.rs"] pub mod inner; }
include!("generated/offsets.rs");
"""
    + _RUST_MAIN,
    "field.rs": _RUST_FIELD,
    "field/tiles/mod.rs": _RUST_TILES,
    "outer/other.rs": 'pub const SHIFT: usize = 2 * include!("sum.rs");',
    "outer/sum.rs": "1 + 2",
    "generated/offsets.rs": """fn get_offset(turns: usize) -> usize {
    std::include_bytes!("offsets.bin")[turns * 79] as usize + outer::inner::SHIFT
}""",
    "generated/offsets.bin": _OFFSETS,
    "comment.txt": 'a "quoted" \\ {comment}\r\n',
}
CARGO_PROJECT = {
    "Cargo.toml": '[package]\nname = "my-bot"\nversion = "0.1.0"\nedition = "2024"\n',
    "src/lib.rs": "//! The library.\n#![allow(dead_code)]\npub mod field;\n",
    "src/field.rs": _RUST_FIELD,
    "src/field/tiles.rs": _RUST_TILES,
    "src/main.rs": "use my_bot::field;\nmod offsets;\nuse crate::offsets::get_offset;" + _RUST_MAIN,
    "src/offsets.rs": """pub fn get_offset(turns: usize) -> usize {
    include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/offsets.bin"))[turns] as usize
}""",
    "src/comment.txt": "comment",
    "offsets.bin": _OFFSETS,
}

PYTHON_PROJECT = {
    "main.py": """from pathlib import Path

from strategy import find_free_tile

OFFSETS = Path(__file__).with_name("offsets.bin").read_bytes()
width, height = map(int, input().split())
input(), input()
while True:
    turns = int(input())
    input()
    tiles = "".join(input() for _ in range(height))
    offset = OFFSETS[turns]
    if turns == 110:
        with open("late.txt") as file:
            offset = int(file.read())
    if turns < 0:
        import never_imported
    print(*divmod(find_free_tile(tiles, offset), width), "'''\\\\", flush=True)
""",
    "strategy/__init__.py": "from .tiles import find_free_tile\n",
    "strategy/tiles.py": """from importlib.resources import files

FREE = files(__package__).joinpath("free.txt").read_text()


def find_free_tile(tiles, offset):
    indices = ((index + offset) % len(tiles) for index in range(len(tiles)))
    return next((index for index in indices if tiles[index] in FREE), 0)
""",
    "strategy/free.txt": "SG",
    "never_imported.py": "UNUSED_CONSTANT = 1\n",
    "unrelated.py": "PRIVATE_NOTE = 1\n",
    "offsets.bin": _OFFSETS,
    "late.txt": "33",
}


def write_project(directory, files):
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
