"""One Go file, with the packages that it imports from its own module."""

import os

from tulips.players.toolchains import Dependencies, Job

# One path a line. A package from the module cache has a version, unless a directory replaces it.
_LIST_TEMPLATE = """{{if not .Standard}}{{$module := .Module}}
{{with $module}}{{with .Replace}}{{$module = .}}{{end}}{{end}}
{{if or (not $module) (not $module.Version)}}
{{range .GoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}
{{end}}{{with $module}}{{.GoMod}}{{end}}{{end}}{{end}}"""


def list_dependencies(job: Job) -> Dependencies:
    argv = [job.tool, "list", "-deps", "-f", _LIST_TEMPLATE, *job.split_defines()[0], job.main_path]
    files = job.run(argv).stdout.splitlines()
    files += job.run([job.tool, "env", "GOMOD", "GOWORK"]).stdout.splitlines()
    files += [file.removesuffix(".mod") + ".sum" for file in files if file.endswith("go.mod")]
    return Dependencies(sorted(set(map(os.path.normpath, filter(os.path.isfile, files)))))


def compile_source(job: Job) -> None:
    """A define sets the string variable of that name in package `main`."""
    flags, defines = job.split_defines()
    assignments = " ".join(f"-X 'main.{name}={value}'" for name, value in defines.items())
    options = [f"-ldflags={assignments}", *flags, "-o", job.executable_path]
    job.run([job.tool, "build", *options, job.main_path], os.path.dirname(job.main_path))
