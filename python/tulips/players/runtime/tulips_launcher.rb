# `tulips_launcher.rb SCRIPT ARG...` runs a snapshot's SCRIPT under its original path.
# A line must reach the referee without a flush.
$stdout.sync = true
path = ARGV.shift
$0 = TulipsHooks.get_original_path(path)
RubyVM::InstructionSequence.compile(File.read(path, encoding: "UTF-8"), $0, $0).eval
