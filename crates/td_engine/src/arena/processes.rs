//! The bot processes of one game, driven by one thread that waits on all of their streams.

use super::process::{Process, Signal};
pub use super::process::{RequestError, to_ms};
use super::process_tree::{ProcessInfo, TAG_VARIABLE, kill_tagged, read_peak_memory};
use super::stopwatch::Stopwatch;
use std::future::pending;
use std::io;
use std::process::Command;
use std::time::{Duration, Instant};
use tokio::runtime::{Builder, Runtime};
use tokio::time::{sleep, timeout};

/// The waiting bot's standard error is drained this often, so that it cannot delay the mover.
const IDLE_DRAIN_INTERVAL: Duration = Duration::from_millis(1);

pub struct Reply {
    pub line: Result<Vec<u8>, RequestError>,
    /// The bot wrote the line before it was sent this request, so it is not the intended answer.
    pub is_surplus: bool,
    pub elapsed: Duration,
    /// What the bot wrote on standard error since its last answer, before and after this request.
    pub earlier_stderr: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub struct Processes {
    seats: [Option<Process>; 2],
    runtime: Option<Runtime>,
    tag: String,
}

impl Processes {
    /// `tag` identifies this game's processes, so it must not be a prefix of another game's.
    pub fn new(tag: String) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        Ok(Self { seats: [None, None], runtime: Some(runtime), tag })
    }

    pub fn start(
        &mut self,
        seat: usize,
        mut command: Command,
        use_terminal: bool,
    ) -> io::Result<()> {
        let _context = self.runtime.as_ref().ok_or(io::ErrorKind::BrokenPipe)?.enter();
        command.env(TAG_VARIABLE, format!("{}{seat}", self.tag));
        self.seats[seat] = Some(Process::spawn(command.into(), use_terminal)?);
        Ok(())
    }

    /// Sends `input` and waits for one line. Returns `None` if `seat` has no process.
    pub fn request_line(
        &mut self,
        seat: usize,
        input: &[u8],
        limit: Option<Duration>,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Option<Reply> {
        let [first, second] = &mut self.seats;
        let (mover, opponent) =
            if seat == 0 { (first.as_mut()?, second) } else { (second.as_mut()?, first) };
        let earlier_stderr = mover.stderr.take();
        mover.stdout.read_available();
        let is_surplus = mover.stdout.has_line();
        mover.pending_input.extend(input);
        let drain_opponent = async {
            loop {
                match opponent {
                    Some(opponent) => opponent.stderr.drain().await,
                    None => pending().await,
                }
                sleep(IDLE_DRAIN_INTERVAL).await;
            }
        };
        Some(self.runtime.as_ref()?.block_on(async {
            let mut stopwatch = Stopwatch::new(Instant::now());
            let line = tokio::select! {
                biased;
                line = mover.read_line(&mut stopwatch, limit, is_interrupted) => line,
                never = drain_opponent => never,
            };
            let elapsed = match line {
                Err(RequestError::NoAnswer(_)) => stopwatch.waited,
                _ => stopwatch.charged,
            };
            let line = line.and_then(|line| match limit {
                Some(limit) if elapsed > limit => Err(RequestError::Late { elapsed, limit }),
                _ => Ok(line),
            });
            Reply { line, is_surplus, elapsed, earlier_stderr, stderr: mover.stderr.take() }
        }))
    }

    /// Returns a further line, if the bot writes one within `wait` without new input.
    pub fn read_surplus_line(&mut self, seat: usize, wait: Duration) -> Option<Vec<u8>> {
        let stdout = &mut self.seats[seat].as_mut()?.stdout;
        let read = async { while !stdout.has_line() && stdout.read().await {} };
        let _ = self.runtime.as_ref()?.block_on(async { timeout(wait, read).await });
        stdout.read_available();
        stdout.next_line()?.ok()
    }

    /// Returns the standard error that the bot has written since its last answer.
    pub fn take_stderr(&mut self, seat: usize) -> Vec<u8> {
        self.seats[seat].as_mut().map_or_else(Vec::new, |process| process.stderr.take())
    }

    /// Returns the peak resident bytes of the bot's first process, if it is still running.
    pub fn read_peak_memory(&mut self, seat: usize) -> Option<u64> {
        let process = self.seats[seat].as_mut()?;
        process.is_running().then(|| read_peak_memory(process.id))?
    }

    /// Kills the bots and their descendants, and returns those that were still running.
    pub fn close(&mut self) -> Vec<ProcessInfo> {
        let Some(runtime) = self.runtime.take() else { return Vec::new() };
        // Descendants are listed first, while their parent ids still lead to the bots.
        let bots = || self.seats.iter().flatten();
        let stopped_ids: Vec<u32> =
            bots().filter(|bot| bot.send_signal(Signal::Stop)).map(|bot| bot.id).collect();
        let killed = kill_tagged(&self.tag, &stopped_ids, bots().map(|bot| bot.id).min());
        for mut process in self.seats.iter_mut().filter_map(Option::take) {
            runtime.block_on(process.kill());
        }
        runtime.shutdown_background();
        killed
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        self.close();
    }
}
