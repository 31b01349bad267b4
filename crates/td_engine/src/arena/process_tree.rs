//! Lists and kills the descendants of bots, which a tag in their environment identifies.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind,
};

pub const TAG_VARIABLE: &str = "TULIPS_ARENA_GAME";
/// A process may fork between the listing and the kill, so both repeat up to this many times.
const MAX_ROUNDS: usize = 20;

/// A process that was running for a bot.
pub struct ProcessInfo {
    /// The tag of the process, or else of its nearest tagged ancestor, after the searched prefix.
    pub tag_suffix: String,
    pub executable: Option<PathBuf>,
    pub argv: Vec<OsString>,
    pub working_directory: Option<PathBuf>,
    /// Where the system reports no peak, this is the current resident size.
    pub peak_memory_bytes: u64,
}

/// Kills and returns every process whose tag starts with `tag_prefix`, and all their descendants,
/// which may have another environment. Tags start with a random token, so no other process matches.
///
/// The processes in `stopped_ids` cannot fork, so one listing suffices if it finds no others.
/// `min_id` is the lowest id of a bot, if known.
pub fn kill_tagged(tag_prefix: &str, stopped_ids: &[u32], min_id: Option<u32>) -> Vec<ProcessInfo> {
    let entry_prefix = format!("{TAG_VARIABLE}={tag_prefix}");
    let get_tag_suffix = |process: &Process| {
        let mut entries = process.environ().iter();
        entries.find_map(|entry| Some(entry.to_str()?.strip_prefix(&entry_prefix)?.to_owned()))
    };
    let with_environment =
        ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    let with_details = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_exe(UpdateKind::Always)
        .with_cmd(UpdateKind::Always)
        .with_cwd(UpdateKind::Always)
        .with_memory();
    let mut tag_suffixes = HashMap::<Pid, String>::new();
    let mut killed = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let Ok(mut system) = System::new() else { break };
        let recent_ids = min_id.and_then(list_recent_ids);
        let candidates =
            recent_ids.as_deref().map_or(ProcessesToUpdate::All, ProcessesToUpdate::Some);
        system.refresh_processes_specifics(candidates, true, with_environment);
        let mut new_ids = Vec::new();
        while let Some((id, tag_suffix)) = system.processes().iter().find_map(|(&id, process)| {
            if tag_suffixes.contains_key(&id) || process.status() == ProcessStatus::Zombie {
                return None;
            }
            let inherit = || tag_suffixes.get(&get_parent(&system, process)?).cloned();
            Some((id, get_tag_suffix(process).or_else(inherit)?))
        }) {
            tag_suffixes.insert(id, tag_suffix);
            new_ids.push(id);
        }
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&new_ids), false, with_details);
        let processes = || new_ids.iter().filter_map(|&id| system.process(id));
        killed.extend(processes().map(|process| ProcessInfo {
            tag_suffix: tag_suffixes[&process.pid()].clone(),
            executable: process.exe().map(Path::to_owned),
            argv: process.cmd().to_vec(),
            working_directory: process.cwd().map(Path::to_owned),
            peak_memory_bytes: read_peak_memory(process.pid().as_u32()).unwrap_or(process.memory()),
        }));
        for process in processes() {
            process.kill();
        }
        if new_ids.iter().all(|id| stopped_ids.contains(&id.as_u32())) {
            break;
        }
    }
    killed
}

/// Windows keeps an exited parent's id on its children, and reuses that id for new processes.
fn get_parent(system: &System, child: &Process) -> Option<Pid> {
    let parent = system.process(child.parent()?)?;
    (parent.start_time() <= child.start_time()).then(|| parent.pid())
}

/// Returns the ids that Linux has allocated since `min_id`, or `None` if they are unknown or too
/// many. Reading the environment of every process instead would dominate the time of a fast game.
fn list_recent_ids(min_id: u32) -> Option<Vec<Pid>> {
    const MAX_COUNT: u32 = 4096;
    let load_average = std::fs::read_to_string("/proc/loadavg").ok()?;
    let last_id: u32 = load_average.split_whitespace().last()?.parse().ok()?;
    // After a wrap-around, `last_id` is below `min_id`.
    last_id.checked_sub(min_id).filter(|&count| count < MAX_COUNT)?;
    let entries = std::fs::read_dir("/proc").ok()?.flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
    Some(ids.filter(|&id| id >= min_id).map(Pid::from_u32).collect())
}

/// Returns the peak resident bytes of process `id`. Only Linux reports them.
pub fn read_peak_memory(id: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}

/// Returns the numbers of logical and physical cores that this process may use.
pub fn count_cores() -> (usize, usize) {
    let logical = std::thread::available_parallelism().map_or(1, usize::from);
    (logical, System::physical_core_count().unwrap_or(logical).clamp(1, logical))
}
