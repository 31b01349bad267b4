# Hooks that run inside a Ruby bot. tulips_hooks.py describes their purpose and variables.
module TulipsHooks
  SNAPSHOT, ORIGIN, TRACE_FILE = ENV.values_at("TULIPS_SNAPSHOT", "TULIPS_ORIGIN", "TULIPS_TRACE_FILE")

  def self.rebase(path, from, to)
    prefix = from && File.join(File.expand_path(from), "")
    prefix && path.start_with?(prefix) ? File.join(File.expand_path(to), path.delete_prefix(prefix)) : path
  end

  def self.get_original_path(path)
    rebase(File.expand_path(path), SNAPSHOT, ORIGIN)
  end

  def self.prefer_snapshot(path)
    snapshot_path = rebase(path, ORIGIN, SNAPSHOT)
    File.file?(snapshot_path) ? snapshot_path : path
  end

  def self.report_module(path)
    File.binwrite(TRACE_FILE, "module #{path}\0", mode: "a") if TRACE_FILE
  rescue SystemCallError
    nil
  end
end

# Ruby calls this for each file that it loads, and compiles the file itself if the result is nil.
def (RubyVM::InstructionSequence).load_iseq(path)
  original_path = TulipsHooks.get_original_path(path)
  TulipsHooks.report_module(original_path)
  source_path = TulipsHooks.prefer_snapshot(original_path)
  compile(File.read(source_path, encoding: "UTF-8"), original_path, original_path) if source_path != original_path
end

if TulipsHooks::SNAPSHOT
  module Kernel
    # The original may have been deleted, or may never have existed on this machine.
    private def require_relative(name)
      path = File.expand_path(name, File.dirname(caller_locations(1, 1).first.absolute_path))
      source_path = path.delete_suffix(".rb") + ".rb"
      snapshot_path = TulipsHooks.prefer_snapshot(source_path)
      require(File.file?(snapshot_path) && !File.file?(source_path) ? snapshot_path : path)
    end
  end
end
