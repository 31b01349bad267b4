"""Each language, with its real toolchain. No bot here flushes its output."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from source_players import C_LOOP, RULES, cache_directory, create_c_source, get_comment

from bots import create_script, require_program, write_files
from tulips import Game
from tulips.arena import forfeit_of, referee
from tulips.players.environment import needs_terminal
from tulips.players.languages import LANGUAGES, get_language
from tulips.players.spec import isolate_source, resolve_player
from tulips.players.toolchains import BuildError
from tulips.players.toolchains.c import get_translation_units

__all__ = ["cache_directory"]

PYTHON_LOOP = "for col, turn in enumerate(read_turns()): print(0, col, WORD)"
RUST_LOOP = """
fn main() {
    let mut lines = std::io::stdin().lines().map(Result::unwrap);
    let height: usize = lines.next().unwrap().split(' ').nth(1).unwrap().parse().unwrap();
    lines.nth(1);
    for col in 0.. {
        if lines.nth(height + 1).is_none() { return }
        println!("0 {col} {}", get_word());
    }
}"""
JAVA_PLAYER = """\ufeffpublic class Player {
    public static void main(String[] é) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        int height = Integer.parseInt(in.nextLine().split(" ")[1]);
        in.nextLine(); in.nextLine();
        for (int col = 0; ; col++) {
            for (int index = 0; index < height + 2; index++) in.nextLine();
            System.out.println("0 " + col + " " + WORD);
        }
    }
}"""
KOTLIN_LOOP = """
fun main(args: Array<String>) {
    val height = readLine()!!.split(" ")[1].toInt()
    readLine(); readLine()
    for (col in 0..99) {
        repeat(height + 2) { readLine() ?: return }
        println("0 $col " + word)
    }
}"""
JAVASCRIPT_LOOP = """
const height = Number(readline().split(' ')[1]); readline(); readline();
for (let col = 0; ; col++) {
    for (let index = 0; index < height + 2; index++) readline();
    printErr('thinking');
    (col ? print : console.log)(0, col, word);
}"""
CSHARP_PLAYER = """using System;
class Player {
    static unsafe void Main() {
        int height = int.Parse(Console.ReadLine().Split(' ')[1]);
        int[] header = [0, 1];
        foreach (int _ in header) Console.ReadLine();
        for (int col = 0; ; col++) {
            for (int index = 0; index < height + 2; index++) if (Console.ReadLine() == null) return;
            Console.WriteLine($"0 {*&col} " + WORD);
        }
    }
}"""
GO_LOOP = """
func main() {
    var height, number int
    var text string
    fmt.Scan(&number, &height, &number, &number, &number, &number, &text, &text)
    for col := 0; ; col++ {
        if _, err := fmt.Scan(&number, &number, &number); err != nil { return }
        for index := 0; index < height; index++ { fmt.Scan(&text) }
        fmt.Println(0, col, word)
    }
}"""
RUBY_LOOP = """
height = $stdin.gets.split[1].to_i
2.times { $stdin.gets }
0.step { |col| (height + 2).times { $stdin.gets or exit }; puts "0 #{col} #{WORD}" }"""
CARGO_PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'

# The first file is the main one. The word "old" becomes the bot's comment.
PROJECTS = [
    {
        "my bot.py": create_script(f"from lib.word import WORD\n{PYTHON_LOOP}"),
        "lib/word.py": "WORD = 'old'",
    },
    {
        "-bot.C": create_c_source('#include "lib/word.h"'),
        "lib/word.h": '#include "../w$ #.h"',
        "w$ #.h": '#define WORD "old"',
    },
    {
        "a/бот.cpp": create_c_source('#include "../lib/word.h"\n#define WORD get_word()'),
        "lib/word.h": "const char* get_word();",
        "lib/word.cpp": '#include "text.h"\nconst char* get_word() { return TEXT; }',
        "lib/text.h": '#define TEXT "old"',
    },
    {
        "v1.2.rs": "mod lib; use lib::word::get_word;" + RUST_LOOP,
        "lib/mod.rs": "pub mod word;",
        "lib/word.rs": 'pub fn get_word() -> &\'static str { include_str!("../a word.txt") }',
        "a word.txt": "old",
    },
    {
        "bot/Cargo.toml": CARGO_PACKAGE.format("bot") + '[dependencies]\nword.path = "../word"',
        "bot/Cargo.lock": "",
        "bot/src/main.rs": "use word::get_word;" + RUST_LOOP,
        "word/Cargo.toml": CARGO_PACKAGE.format("word"),
        "word/src/lib.rs": 'pub fn get_word() -> &\'static str { include_str!("word.txt") }',
        "word/src/word.txt": "old",
    },
    {
        "new-bot.java": JAVA_PLAYER.replace("WORD", "Word.get()"),
        "Word.java": "\ufeffclass Word { static String get() { return lib.Text.TEXT; } }",
        "lib/Text.java": 'package lib; public class Text { public static String TEXT = "old"; }',
    },
    {"my bot.kt": 'val word = "old"' + KOTLIN_LOOP},
    {
        "bot.js": "const word = require('./lib/word');" + JAVASCRIPT_LOOP,
        "lib/word/index.js": "module.exports = require('../word.data.json')",
        "lib/word.data.json": '"old"',
    },
    {
        "src/bot.js": "import word from './word.js';" + JAVASCRIPT_LOOP,
        "src/word.js": "export { default } from '../text.cjs'",
        "text.cjs": "module.exports = 'old'",
        "package.json": '{"type": "module"}',
    },
    {
        "bot.ts": "import { word } from './lib/word';" + JAVASCRIPT_LOOP,
        "lib/word.ts": "export const word: string = 'old';",
    },
    {"bot.cs": CSHARP_PLAYER.replace("WORD", '"old"')},
    {
        "bot.go": 'package main\nimport ("fmt"; "bot/lib")\nvar word = lib.Word' + GO_LOOP,
        "go.mod": "module bot\ngo 1.18",
        "lib/word.go": 'package lib\nimport _ "embed"\n//go:embed word.txt\nvar Word string',
        "lib/word.txt": "old",
    },
    {"bot.rb": "require_relative 'lib/word'" + RUBY_LOOP, "lib/word.rb": "WORD = 'old'"},
]
UNRELATED_FILES = dict.fromkeys(("notes.txt", "Player.java", "other.py", "other.h"), "half written")


def create_case(path, *values):
    tool = get_language(path).tools[0]
    return pytest.param(path, *values, marks=require_program(tool), id=path)


def test_every_language_has_a_project():
    assert {get_language(next(iter(files))) for files in PROJECTS} == set(LANGUAGES)


@pytest.mark.parametrize(("main", "files"), [create_case(next(iter(f)), f) for f in PROJECTS])
def test_snapshot_is_unaffected_by_edits_and_deletion(main, files, tmp_path, cache_directory):
    write_files(UNRELATED_FILES | files)
    paths = sorted(tmp_path.rglob("*"))
    old = resolve_player(main)
    assert set(old.snapshot.files) == set(files)
    if len(files) > 1:
        write_files({name: text.replace("old", "new") for name, text in files.items()})
        assert (get_comment(old), get_comment(resolve_player(main))) == ("old", "new")
        assert (
            sorted(path for path in tmp_path.rglob("*") if "__pycache__" not in path.parts) == paths
        )
        shutil.rmtree(cache_directory)
    for name in files:
        Path(name).unlink()
    assert get_comment(old) == "old"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        create_case("bot.py", "x = 1\ndef (", 'File "bot.py", line 2'),
        create_case("bot.cpp", "\nint main() { \x1b }", "bot.cpp:2"),
        create_case("return.cpp", "int f() {}\nint main() {}", "return-type"),
        create_case("header.c", '\n#include "missing.h"', "header.c:2"),
        create_case("bot.rs", "\nfn main() { x }", "bot.rs:2"),
        create_case("syntax.rs", "\nfn main() {", "syntax.rs:2"),
        create_case("b.java", "\npublic class Player { x }", "b.java:2"),
        create_case("Bot.java", "public class Bot {}", "needs a class Player"),
        create_case("bot.js", "\nlet (", " bot.js:2"),
        create_case("bot.ts", "\nlet x: number = 'a';", "bot.ts(2,"),
        create_case("bot.cs", "\nclass Player { x }", "bot.cs(2,"),
        create_case("bot.go", "package main\nfunc main() { x }", "bot.go:2"),
        create_case("bot.rb", "\ndef (", "bot.rb:2"),
        create_case("Cargo.toml", "[package]", "Cargo.toml"),
    ],
)
def test_build_error_shows_the_compiler_output(name, text, expected):
    write_files({name: text})
    with pytest.raises(BuildError, match=f"^cannot build '{name}':\n") as error:
        resolve_player(name)
    assert expected in str(error.value)
    assert "\x1b" not in str(error.value)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        create_case(
            "bot.c",
            create_c_source("#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)\n#define WORD TEXT(N)"),
        ),
        create_case("bot.rs", '#[cfg(N)] fn get_word() -> &\'static str { env!("N") }' + RUST_LOOP),
        create_case("bot.java", JAVA_PLAYER.replace("WORD", 'System.getProperty("N")')),
        create_case(
            "bot.go",
            'package main\nimport "fmt"\nvar N string\nvar word = N' + GO_LOOP.replace("word", "N"),
        ),
    ],
)
def test_define_can_be_a_placeholder(name, text):
    write_files({name: text})
    base = resolve_player(f"build -DN={{n}} {name}", trial=lambda text: text.replace("{n}", "1"))
    Path(name).unlink()
    variants = [base.substitute(lambda text, n=n: text.replace("{n}", n)) for n in "12"]
    assert [get_comment(variant) for variant in variants] == ["1", "2"]


@pytest.mark.parametrize(
    ("name", "text", "error"),
    [
        create_case("bot.py", "def f():\n  [][3]\nf()", "IndexError: list index out of range"),
        create_case(
            "heap.c",
            "#include <stdlib.h>\nint main(int n) { ((int*)malloc(n))[n + 4] = 1; }",
            "heap-buffer-overflow",
        ),
        create_case(
            "overflow.cpp",
            "int main(int n, char**) {\nreturn n + 2147483647; }",
            "signed integer overflow",
        ),
        create_case(
            "vector.cpp",
            "#include <vector>\nint main() { return std::vector<int>(1)[1]; }",
            "Assertion '__n < this->size()' failed",
        ),
        create_case(
            "bot.rs",
            "fn main() {\nlet _ = std::env::args().count() - 2; }",
            "attempt to subtract with overflow",
        ),
        create_case(
            "bot.java",
            "class Player { public static void main(String[] a) {\nassert a == null; } }",
            "java.lang.AssertionError",
        ),
        create_case("bot.js", "\nnull.x;", "TypeError: Cannot read properties of null"),
        create_case(
            "bot.ts",
            "type T = any;\n(null as T).x;",
            "TypeError: Cannot read properties of null",
        ),
        create_case(
            "bot.cs",
            "class P { static void Main(string[] a) {\na[1] = null; } }",
            "System.IndexOutOfRangeException",
        ),
        create_case(
            "bot.go",
            "package main\nfunc main() { var a []int; a[1] = 0 }",
            "index out of range",
        ),
        create_case("bot.rb", "\n1 / 0", "divided by 0"),
    ],
)
def test_debug_crash_report_has_the_error_and_its_source_line(name, text, error):
    write_files({name: text})
    forfeit = forfeit_of(referee(name, "miser", 1, RULES._replace(debug=True)))
    assert forfeit.cause == "crash"
    assert error in forfeit.detail
    assert forfeit.detail.endswith(f", at {name}:2: {text.splitlines()[1].strip()}")
    assert "Shadow bytes" not in forfeit.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        create_case("bot.js", "const word = 7;" + JAVASCRIPT_LOOP),
        create_case("bot.py", create_script(f"WORD = 0\nassert (WORD := 7)\n{PYTHON_LOOP}")),
    ],
)
def test_user_environment_does_not_change_answers(name, text, monkeypatch):
    write_files({name: text})
    variables = {"FORCE_COLOR": "3", "TERM": "xterm", "PYTHONIOENCODING": "utf-16"}
    for variable, value in (variables | {"PYTHONOPTIMIZE": "1", "NODE_OPTIONS": "--x"}).items():
        monkeypatch.setenv(variable, value)
    assert get_comment(name) == "7"


@require_program("gcc")
def test_c_is_unoptimized_and_says_so_once(caplog):
    setup = '#ifdef __OPTIMIZE__\n#define WORD "fast"\n#else\n#define WORD "slow"\n#endif'
    setup += "\n#include <stdio.h>"
    write_files(
        {"a.c": setup + C_LOOP, "b.c": create_c_source('#define WORD ""'), "c.c": setup + C_LOOP}
    )
    assert (get_comment("b.c"), get_comment("build -O2 c.c"), caplog.text) == ("", "fast", "")
    assert get_comment("a.c") == "slow"
    write_files({"a.c": f'// #pragma GCC optimize("O3")\n{setup}{C_LOOP}'})
    assert get_comment("a.c") == "slow"
    assert caplog.text.count("a.c runs unoptimized") == 1


@require_program("g++")
def test_file_with_the_stem_of_a_header_is_linked_only_if_needed(tmp_path):
    main = create_c_source('#include "board.h"')
    write_files({"bot.cpp": main, "board.h": '#define WORD "alone"', "board.cpp": "int main() {}"})
    assert get_translation_units(resolve_player("bot.cpp")) == [str(tmp_path / "bot.cpp")]
    write_files(
        {"board.h": "extern const char* WORD;", "board.cpp": 'const char* WORD = "linked";'}
    )
    source = resolve_player("bot.cpp")
    assert get_translation_units(source)[1:] == [str(tmp_path / "board.cpp")]
    assert get_comment(source) == "linked"


@require_program("rustc")
@pytest.mark.parametrize(
    "body",
    [
        'if let Some(word) = Some("yes") && word != "" { word } else { "no" }',
        'let gen = "yes"; gen',
        'use itertools::iproduct; iproduct!(["yes"], [1]).next().unwrap().0',
    ],
    ids=["edition 2024", "edition 2021", "crate"],
)
def test_rust_builds_as_on_the_platform(body):
    write_files({"bot.rs": f"fn get_word() -> &'static str {{ {body} }}{RUST_LOOP}"})
    assert get_comment("bot.rs") == "yes"


@require_program("cargo")
def test_cargo_project_with_several_binaries_needs_a_name():
    write_files({"crate/Cargo.toml": CARGO_PACKAGE.format("bot")})
    for name in "ab":
        function = f'fn get_word() -> &\'static str {{ "{name}" }}'
        write_files({f"crate/src/bin/{name}.rs": function + RUST_LOOP})
    with pytest.raises(BuildError, match="found a, b; use build --bin NAME"):
        resolve_player("crate")
    assert get_comment("build --bin b crate") == "b"


@pytest.mark.parametrize(
    "name", list(map(create_case, ["bot.cpp", "bot.rs", "bot.java", "bot.js"]))
)
def test_starters_play_the_same_moves(tulips, name):
    for path in ("bot.py", name):
        tulips("export", "--starter", path)
    for seed, opponent in enumerate(["random", "greedy", "spoiler"]):
        for seats in (slice(None), slice(None, None, -1)):
            expected, actual = (
                referee(*[path, opponent][seats], seed, RULES).game().history
                for path in ("bot.py", name)
            )
            assert actual == expected


@require_program("gcc")
def test_isolated_source_has_only_its_main_file(tmp_path_factory, monkeypatch, tmp_path):
    monkeypatch.setenv("CPATH", str(tmp_path / "include"))
    write_files({"a.c": create_c_source("#include <word.h>"), "include/word.h": '#define WORD ""'})
    write_files({"b.c": create_c_source('#ifndef WORD\n#define WORD "default"\n#endif')})
    with pytest.raises(BuildError, match=r"word\.h"):
        isolate_source(resolve_player("a.c"), str(tmp_path_factory.mktemp("empty")))
    source = resolve_player("""build '-DWORD="flag"' b.c""")
    isolated = isolate_source(source, str(tmp_path_factory.mktemp("empty")))
    assert (get_comment(source), get_comment(isolated)) == ("flag", "default")


@require_program("gcc")
def test_command_plays_without_flushing():
    write_files({"bot.c": create_c_source('#define WORD "unflushed"')})
    subprocess.run(["gcc", "-w", "bot.c", "-o", "program"], check=True)
    assert get_comment("./program") == get_comment("sh -c ./program") == "unflushed"


@require_program("rustc")
@pytest.mark.skipif(sys.platform != "linux", reason="only ELF programs are inspected")
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('println!("0 0");', False),
        ('std::process::Command::new("./bot").status().unwrap();', True),
        ('extern "C" { fn puts(text: *const u8); } unsafe { puts([0].as_ptr()) }', True),
    ],
    ids=["plain", "starts a program", "calls C"],
)
def test_rust_command_needs_a_terminal_only_for_other_code(body, expected):
    write_files({"program.rs": f"fn main() {{ {body} }}"})
    subprocess.run(["rustc", "program.rs"], check=True)
    assert needs_terminal(resolve_player("./program").argv) is expected


@pytest.mark.parametrize("flags", [[], ["-I"]])
def test_python_command_plays_without_flushing(flags, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    script = create_script(f"WORD = 'unflushed'\n{PYTHON_LOOP}")
    assert get_comment([sys.executable, *flags, "-c", script]) == "unflushed"


def test_source_is_subject_to_the_time_limit():
    write_files({"bot.py": "import time; time.sleep(600)"})
    replay = referee(Path("bot.py"), "random", Game(1), RULES._replace(first_turn_ms=1))
    assert forfeit_of(replay).cause == "no answer in time"
