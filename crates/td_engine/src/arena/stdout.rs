//! A bot's standard output, split into lines as the official referee splits it.

use std::io;
use tokio::io::AsyncReadExt;
use tokio::process::ChildStdout;

/// The official referee rejects a line of this length.
pub const MAX_LINE_BYTES: usize = 10_000;
const CHUNK_BYTES: usize = 4096;

pub struct LineTooLong;

pub struct LineReader {
    stream: ChildStdout,
    buffer: Vec<u8>,
    after_carriage_return: bool,
}

impl LineReader {
    pub fn new(stream: ChildStdout) -> Self {
        Self { stream, buffer: Vec::new(), after_carriage_return: false }
    }

    /// Waits for more bytes. Returns false once the stream has closed.
    pub async fn read(&mut self) -> bool {
        self.buffer.reserve(CHUNK_BYTES);
        matches!(self.stream.read_buf(&mut self.buffer).await, Ok(1..))
    }

    /// Buffers the bytes that are available now, which the runtime may not have seen yet.
    pub fn read_available(&mut self) {
        #[cfg(unix)]
        if !self.has_line() {
            let descriptor = std::os::fd::AsRawFd::as_raw_fd(&self.stream);
            let mut chunk = [0; CHUNK_BYTES];
            // SAFETY: the descriptor is open and non-blocking, and `chunk` has the stated length.
            let length = unsafe { libc::read(descriptor, chunk.as_mut_ptr().cast(), chunk.len()) };
            self.buffer.extend(&chunk[..length.max(0) as usize]);
        }
    }

    /// Whether `next_line` would return `Some`.
    pub fn has_line(&mut self) -> bool {
        self.find_line_end().is_some() || self.buffer.len() >= MAX_LINE_BYTES
    }

    pub fn next_line(&mut self) -> Option<Result<Vec<u8>, LineTooLong>> {
        match self.find_line_end() {
            Some(end @ ..MAX_LINE_BYTES) => {
                let mut line: Vec<u8> = self.buffer.drain(..=end).collect();
                self.after_carriage_return = line.pop() == Some(b'\r');
                Some(Ok(line))
            }
            _ => (self.buffer.len() >= MAX_LINE_BYTES).then_some(Err(LineTooLong)),
        }
    }

    /// A line ends with LF, CR or CRLF. The LF of a CRLF may arrive after its line was returned.
    fn find_line_end(&mut self) -> Option<usize> {
        if !self.buffer.is_empty()
            && std::mem::take(&mut self.after_carriage_return)
            && self.buffer[0] == b'\n'
        {
            self.buffer.remove(0);
        }
        memchr::memchr2(b'\n', b'\r', &self.buffer)
    }
}

/// Opens a raw pseudo-terminal, and returns the referee's end and the bot's end.
///
/// C, Python and Ruby flush each line that they write to a terminal, but not to a pipe.
#[cfg(unix)]
pub fn open_terminal() -> io::Result<(ChildStdout, std::fs::File)> {
    use std::ffi::{CStr, OsStr};
    use std::os::fd::{AsRawFd, OwnedFd};
    use std::os::unix::{ffi::OsStrExt, fs::OpenOptionsExt};

    /// `ptsname` returns a pointer to a static buffer.
    static PTSNAME_LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());

    // Unlike `openpty`, `OpenOptions` sets close-on-exec atomically, so no other bot inherits these.
    let mut options = std::fs::OpenOptions::new();
    options.read(true).write(true).custom_flags(libc::O_NOCTTY);
    let master = options.open("/dev/ptmx")?;
    let check = |status| if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
    // SAFETY: both descriptors are open, `name` is checked for null and used only under the lock,
    // and `tcgetattr` initializes `attributes`.
    let slave = unsafe {
        check(libc::grantpt(master.as_raw_fd()))?;
        check(libc::unlockpt(master.as_raw_fd()))?;
        let _guard = PTSNAME_LOCK.lock();
        let name = libc::ptsname(master.as_raw_fd());
        check(name.is_null().into())?;
        let slave = options.open(OsStr::from_bytes(CStr::from_ptr(name).to_bytes()))?;
        let mut attributes = std::mem::zeroed();
        check(libc::tcgetattr(slave.as_raw_fd(), &mut attributes))?;
        libc::cfmakeraw(&mut attributes);
        check(libc::tcsetattr(slave.as_raw_fd(), libc::TCSANOW, &attributes))?;
        slave
    };
    Ok((ChildStdout::from_std(OwnedFd::from(master).into())?, slave))
}

/// A Windows pseudo-console rewrites its output with escape codes, so bots get a pipe.
#[cfg(windows)]
pub fn open_terminal() -> io::Result<(ChildStdout, std::fs::File)> {
    Err(io::ErrorKind::Unsupported.into())
}
