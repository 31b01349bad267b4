"""The languages whose source files are players, with CodinGame's versions, flags and libraries."""

import os
import sys
from typing import NamedTuple

# The files that run inside a bot's process, or are compiled with it.
RUNTIME_DIRECTORY = os.path.join(os.path.dirname(__file__), "runtime")
CARGO_MANIFEST = "Cargo.toml"
EXECUTABLE_NAME = "bot.exe" if os.name == "nt" else "bot"

PLATFORM_CRATES = {
    "chrono": "0.4.41",
    "itertools": "0.14.0",
    "libc": "0.2.175",
    "rand": "0.9.2",
    "regex": "1.11.2",
    "time": "0.3.43",
}
PLATFORM_PYTHON_PACKAGES = {"numpy": "1.23.2", "pandas": "1.4.2", "scipy": "1.9.3"}


class Language(NamedTuple):
    """How a language is built and run."""

    name: str
    extensions: tuple[str, ...]
    platform_version: str
    # The first of these programs that is on the PATH is the tool.
    tools: tuple[str, ...]
    # The module of `toolchains` that lists the dependencies and compiles.
    toolchain: str
    # The platform's flags, and those that `--debug` adds.
    flags: str = ""
    debug_flags: str = ""
    # `{build}` is the cache entry, `{source}` the snapshot's directory in it, `{main}` the main
    # file without its extension, `{runtime}` is `RUNTIME_DIRECTORY`, and `{flags}` the flags that
    # start with one of `runtime_flag_prefixes`. The compiler receives the other flags.
    run: str = "{build}/" + EXECUTABLE_NAME
    runtime_flag_prefixes: tuple[str, ...] = ()
    # The environment variables that affect a build, or the search for a script's modules.
    variables: tuple[str, ...] = ()
    version_flag: str = "--version"
    # The tool takes so long to start that its version is cached until its file changes.
    starts_slowly: bool = False
    # Its dependencies are the modules that it loads in a trial run.
    is_script: bool = False

    @property
    def is_interpreted(self) -> bool:
        """Whether an interpreter runs the snapshot, through the hooks in `RUNTIME_DIRECTORY`."""
        return "{runtime}" in self.run


_C_FLAGS = "-O0 -Werror=return-type"
_C_DEBUG_FLAGS = (
    "-g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all "
    "-D_GLIBCXX_ASSERTIONS"
)
_C_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
# By default the JVM prints its warnings on standard output, and leaves a file behind when killed.
_JVM = "java -XX:+UseSerialGC -XX:-UsePerfData -Xlog:disable -Xlog:all=warning:stderr {flags}"
# A compiler runs too briefly to gain from the optimizing JIT.
_JVM_COMPILER_FLAGS = "-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC"
_JVM_FLAG_PREFIXES = ("-D", "-Xmx", "-Xms", "-Xss", "-XX:", "-ea")
_NODE = "node --stack-trace-limit=6 --require {runtime}/node_globals.cjs {flags}"

PYTHON = Language(
    "Python",
    (".py",),
    "3.11.5",
    (sys.executable,),
    "scripts",
    debug_flags="-Xfaulthandler",
    run="{tool} -P {flags} {runtime}/tulips_launcher.py {source}/{main}{extension}",
    runtime_flag_prefixes=("",),
    variables=("PYTHONPATH",),
    is_script=True,
)
C = Language(
    "C",
    (".c",),
    "gcc 11.2",
    ("gcc", "clang", "cc"),
    "c",
    f"-std=gnu17 {_C_FLAGS}",
    _C_DEBUG_FLAGS,
    variables=_C_VARIABLES,
)
CPP = C._replace(
    name="C++",
    extensions=(".cpp", ".cc", ".cxx"),
    tools=("g++", "clang++", "c++"),
    flags=f"-std=gnu++20 {_C_FLAGS}",
)
RUST = Language(
    "Rust",
    (".rs",),
    "1.90",
    ("rustc",),
    "rust",
    "-Copt-level=3 -Awarnings -Cstrip=debuginfo",
    "-Cdebuginfo=2 -Cstrip=none -Copt-level=1 -Cdebug-assertions=on",
)
CARGO = Language(
    "Cargo",
    (),
    RUST.platform_version,
    ("cargo",),
    "cargo",
    debug_flags="--config=profile.release.debug=true --config=profile.release.strip=false "
    "--config=profile.release.debug-assertions=true --config=profile.release.overflow-checks=true",
    variables=("RUSTFLAGS",),
)
JAVA = Language(
    "Java",
    (".java",),
    "21",
    ("javac",),
    "java",
    f"-encoding UTF-8 -proc:none {_JVM_COMPILER_FLAGS}",
    "-g -ea",
    _JVM + " -cp {build}/classes Player",
    _JVM_FLAG_PREFIXES,
    version_flag="-version",
    starts_slowly=True,
)
KOTLIN = Language(
    "Kotlin",
    (".kt",),
    "1.7",
    ("kotlinc",),
    "kotlin",
    f"-nowarn {_JVM_COMPILER_FLAGS}",
    "-ea",
    _JVM + " -jar {build}/bot.jar",
    _JVM_FLAG_PREFIXES,
    version_flag="-version",
    starts_slowly=True,
)
JAVASCRIPT = Language(
    "JavaScript",
    (".js", ".mjs", ".cjs"),
    "Node 20.9",
    ("node",),
    "scripts",
    run=_NODE + " {source}/{main}{extension}",
    runtime_flag_prefixes=("",),
    variables=("NODE_PATH",),
    is_script=True,
)
TYPESCRIPT = Language(
    "TypeScript",
    (".ts",),
    "5.6",
    ("tsc",),
    "typescript",
    "--target es2022 --module commonjs --strict false --esModuleInterop --resolveJsonModule",
    run=_NODE + " --enable-source-maps {source}/{main}.js",
    starts_slowly=True,
)
CSHARP = Language(
    "C#",
    (".cs",),
    "12 on .NET 8",
    ("dotnet",),
    "csharp",
    "-unsafe -optimize+ -debug:embedded",
    "-optimize- -define:DEBUG",
    "{tool} {build}/bot.dll",
    version_flag="--list-sdks",
)
GO = Language(
    "Go",
    (".go",),
    "1.18",
    ("go",),
    "go",
    debug_flags="-race",
    variables=("GOFLAGS", "GOAMD64"),
    version_flag="version",
)
RUBY = Language(
    "Ruby",
    (".rb",),
    "3.1",
    ("ruby",),
    "scripts",
    run="{tool} {flags} {runtime}/tulips_launcher.rb {source}/{main}{extension}",
    runtime_flag_prefixes=("",),
    variables=("RUBYLIB",),
    is_script=True,
)
LANGUAGES = (PYTHON, C, CPP, RUST, CARGO, JAVA, KOTLIN, JAVASCRIPT, TYPESCRIPT, CSHARP, GO, RUBY)
_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions}


def get_language(path: str | os.PathLike[str]) -> Language | None:
    """Return the language of the source file or Cargo manifest at `path`, by its name."""
    if os.path.basename(path) == CARGO_MANIFEST:
        return CARGO
    return _BY_EXTENSION.get(os.path.splitext(path)[1].lower())
