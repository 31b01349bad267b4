//! One bot process and its three streams.

use super::stderr::StderrReader;
use super::stdout::{LineReader, LineTooLong, MAX_LINE_BYTES, open_terminal};
use super::stopwatch::{Stopwatch, TICK};
use crate::game::termination::Termination;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, Command};
use tokio::time::{sleep, timeout};

/// How long the referee waits past the limit to distinguish a late answer or a crash from a hang.
const GRACE_PERIOD: Duration = Duration::from_secs(1);
/// For a process to exit after it was killed or has closed its output.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
const INTERRUPT_INTERVAL: Duration = Duration::from_millis(100);
/// The output that an exited bot left behind is fetched in this many reads, of a `TICK` at most.
const MAX_FINAL_READS: usize = 10;

/// Why a request got no valid line. The message becomes the comment of the forfeited turn.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("answered after {:.1} ms, with a limit of {}", to_ms(*.elapsed), to_ms(*.limit))]
    Late { elapsed: Duration, limit: Duration },
    #[error("no answer within {} ms", to_ms(*.0))]
    NoAnswer(Duration),
    #[error("{MAX_LINE_BYTES} bytes with no line end")]
    LineTooLong,
    #[error("the process ended ({0})")]
    Exited(ExitStatus),
    #[error("the process closed its output")]
    ClosedOutput,
    #[error("the wait for an answer was interrupted")]
    Interrupted,
}

impl RequestError {
    pub fn termination(&self) -> Termination {
        match self {
            Self::Late { .. } => Termination::LateAnswer,
            Self::NoAnswer(_) => Termination::NoAnswer,
            Self::LineTooLong => Termination::EndlessLine,
            Self::Exited(status) if status.success() => Termination::EarlyExit,
            Self::Exited(_) => Termination::Crash,
            Self::ClosedOutput => Termination::ClosedOutput,
            Self::Interrupted => Termination::Unfinished,
        }
    }
}

impl From<LineTooLong> for RequestError {
    fn from(_: LineTooLong) -> Self {
        Self::LineTooLong
    }
}

pub fn to_ms(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

pub enum Signal {
    Stop,
    Kill,
}

pub struct Process {
    child: Child,
    /// Also the id of its process group. `Child::id` returns `None` after a wait.
    pub id: u32,
    stdin: ChildStdin,
    pub stdout: LineReader,
    pub stderr: StderrReader,
    /// Input that the pipe has not accepted yet: at most one game's.
    pub pending_input: Vec<u8>,
    /// Set once the process has exited and its remaining output has been buffered.
    exit_status: Option<ExitStatus>,
}

impl Process {
    /// Must be called in the context of a tokio runtime. With `use_terminal`, standard output is a
    /// pseudo-terminal if the system has one. That adds a kernel thread's wake-up to each answer.
    pub fn spawn(mut command: Command, use_terminal: bool) -> io::Result<Self> {
        // A separate process group also keeps the terminal's Ctrl-C from crashing the bot.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(0x200); // CREATE_NEW_PROCESS_GROUP
        let (terminal, stdout) = match use_terminal.then(open_terminal) {
            Some(Ok((master, slave))) => (Some(master), slave.into()),
            _ => (None, Stdio::piped()),
        };
        command.stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn()?;
        let streams = (child.stdin.take(), terminal.or(child.stdout.take()), child.stderr.take());
        let (Some(id), (Some(stdin), Some(stdout), Some(stderr))) = (child.id(), streams) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        Ok(Self {
            child,
            id,
            stdin,
            stdout: LineReader::new(stdout),
            stderr: StderrReader::new(stderr)?,
            pending_input: Vec::new(),
            exit_status: None,
        })
    }

    /// Signals the bot's process group. Returns false if there is no such group.
    #[cfg(unix)]
    pub fn send_signal(&self, signal: Signal) -> bool {
        let number = match signal {
            Signal::Stop => libc::SIGSTOP,
            Signal::Kill => libc::SIGKILL,
        };
        // SAFETY: a system call without pointers. An id is not reused while its group has members.
        unsafe { libc::killpg(self.id as libc::pid_t, number) == 0 }
    }

    #[cfg(windows)]
    pub fn send_signal(&self, _: Signal) -> bool {
        false
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    pub async fn kill(&mut self) {
        self.send_signal(Signal::Kill);
        let _ = timeout(EXIT_TIMEOUT, self.child.kill()).await;
    }

    /// Sends `pending_input` and waits for one line, until `GRACE_PERIOD` after `limit`.
    pub async fn read_line(
        &mut self,
        stopwatch: &mut Stopwatch,
        limit: Option<Duration>,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<Vec<u8>, RequestError> {
        let (mut next_exit_check, mut next_interrupt_check) = (TICK, INTERRUPT_INTERVAL);
        loop {
            // A child of the bot may hold the output open, so an exit does not always close it.
            if stopwatch.waited >= next_exit_check {
                self.poll_exit().await;
                next_exit_check = stopwatch.waited + TICK;
            }
            if let Some(status) = self.exit_status {
                return Ok(self.stdout.next_line().ok_or(RequestError::Exited(status))??);
            }
            let is_open = self.transfer_bytes().await;
            stopwatch.update(Instant::now());
            if let Some(line) = self.stdout.next_line() {
                return Ok(line?);
            }
            if !is_open {
                let status = self.wait_for_exit().await;
                return Err(status.map_or(RequestError::ClosedOutput, RequestError::Exited));
            }
            if let Some(limit) = limit.filter(|&limit| stopwatch.waited >= limit + GRACE_PERIOD) {
                return Err(RequestError::NoAnswer(limit));
            }
            if stopwatch.waited >= next_interrupt_check {
                if is_interrupted() {
                    return Err(RequestError::Interrupted);
                }
                next_interrupt_check = stopwatch.waited + INTERRUPT_INTERVAL;
            }
        }
    }

    /// Performs one read or write, or waits a `TICK`. Returns false once the output has closed.
    async fn transfer_bytes(&mut self) -> bool {
        // A buffered line is an immediate answer, but the input is still offered to the bot first.
        let has_line = self.stdout.has_line();
        tokio::select! {
            biased;
            written = self.stdin.write(&self.pending_input), if !self.pending_input.is_empty() => {
                self.pending_input.drain(..written.unwrap_or(self.pending_input.len()));
            }
            () = async {}, if has_line => {}
            is_open = self.stdout.read(), if !has_line => return is_open,
            () = sleep(TICK) => {}
            () = self.stderr.drain() => {}
        }
        true
    }

    /// Lines that a bot wrote before it exited still count as answers.
    async fn poll_exit(&mut self) {
        let (None, Ok(Some(status))) = (self.exit_status, self.child.try_wait()) else { return };
        self.exit_status = Some(status);
        self.stdout.read_available();
        for _ in 0..MAX_FINAL_READS {
            if timeout(TICK, self.stdout.read()).await == Ok(false) {
                break;
            }
        }
    }

    /// Waits up to `EXIT_TIMEOUT` for a bot that has closed its output, and drains standard error.
    async fn wait_for_exit(&mut self) -> Option<ExitStatus> {
        let exit = async {
            loop {
                tokio::select! {
                    biased;
                    status = self.child.wait() => break status.ok(),
                    () = self.stderr.drain() => {}
                }
            }
        };
        timeout(EXIT_TIMEOUT, exit).await.ok().flatten()
    }
}
