"""One C# file, compiled with the SDK's own compiler, which needs no project and no NuGet."""

import json
import re
from pathlib import Path

from tulips.players.toolchains import Job

_PLATFORM_MAJOR_VERSION = "8"


def compile_source(job: Job) -> None:
    # `job.version` is the output of `dotnet --list-sdks`, oldest first.
    sdks = re.findall(r"(?m)^((\d+)\.\S+) \[(.*)\]$", job.version)
    if not sdks:
        raise job.create_error("C# needs the .NET SDK, and `dotnet --list-sdks` lists none")
    platform_sdks = [sdk for sdk in sdks if sdk[1] == _PLATFORM_MAJOR_VERSION]
    version, major, sdk_directory = (platform_sdks or sdks)[-1]
    packs = Path(sdk_directory).with_name("packs") / "Microsoft.NETCore.App.Ref"
    references = {path.name: path for path in sorted(packs.glob(f"{major}.*/ref/*/*.dll"))}
    # The references would exceed the length of a Windows command line.
    response_file = Path(job.output_directory, "references.rsp")
    lines = (f'-reference:"{path}"\n' for path in references.values())
    response_file.write_text("".join(lines), encoding="utf-8")
    flags, defines = job.split_defines()
    flags += [f"-define:{name}" for name in defines]
    compiler = str(Path(sdk_directory, version, "Roslyn", "bincore", "csc.dll"))
    assembly = Path(job.output_directory, "bot.dll")
    options = ["-nologo", "-warn:0", f"@{response_file}", f"-out:{assembly}", *flags]
    job.run([job.tool, compiler, *options, job.main_path])
    runtime_options = {
        "framework": {"name": "Microsoft.NETCore.App", "version": f"{major}.0.0"},
        "configProperties": {"System.Globalization.Invariant": True},
    }
    configuration = json.dumps({"runtimeOptions": runtime_options})
    assembly.with_suffix(".runtimeconfig.json").write_text(configuration, encoding="utf-8")
