//! A bot's standard error: drained while the referee waits, and read to its end on demand.
//!
//! The runtime sees new bytes only at its next poll, which comes after a fast bot's answer. The
//! pipe is therefore also read directly, so that the text is attributed to the correct turn.

use std::future::pending;
use std::io::{self, Read};
use std::process::ChildStderr;

/// The length of the tail that is kept between two calls of `take`. A JVM's longest stack trace fits.
const MAX_TAIL_BYTES: usize = 1 << 16;
const CHUNK_BYTES: usize = 1 << 16;
/// More than a pipe's capacity in total, but a bound on `take` for a bot that writes continuously.
const MAX_CHUNKS: usize = 16;

pub struct StderrReader {
    /// `None` once it has closed.
    pipe: Option<Pipe>,
    chunk: Box<[u8]>,
    tail: Vec<u8>,
}

impl StderrReader {
    pub fn new(stderr: tokio::process::ChildStderr) -> io::Result<Self> {
        Ok(Self {
            pipe: Some(Pipe::new(stderr)?),
            chunk: vec![0; CHUNK_BYTES].into(),
            tail: Vec::new(),
        })
    }

    /// Waits for one chunk; never completes once the pipe has closed.
    pub async fn drain(&mut self) {
        let Some(pipe) = &mut self.pipe else { return pending().await };
        let result = pipe.read(&mut self.chunk).await;
        self.append(result);
    }

    /// Returns the tail of the bytes written since the last call.
    pub fn take(&mut self) -> Vec<u8> {
        for _ in 0..MAX_CHUNKS {
            match self.pipe.as_mut().and_then(|pipe| pipe.try_read(&mut self.chunk)) {
                Some(result) => self.append(result),
                None => break,
            }
        }
        std::mem::take(&mut self.tail)
    }

    fn append(&mut self, result: io::Result<usize>) {
        match result {
            Ok(length @ 1..) => self.tail.extend(&self.chunk[..length]),
            _ => self.pipe = None,
        }
        self.tail.drain(..self.tail.len().saturating_sub(MAX_TAIL_BYTES));
    }
}

/// Two handles to one non-blocking pipe.
#[cfg(unix)]
struct Pipe {
    asynchronous: tokio::process::ChildStderr,
    direct: ChildStderr,
}

#[cfg(unix)]
impl Pipe {
    fn new(asynchronous: tokio::process::ChildStderr) -> io::Result<Self> {
        let direct = std::os::fd::AsFd::as_fd(&asynchronous).try_clone_to_owned()?.into();
        Ok(Self { asynchronous, direct })
    }

    async fn read(&mut self, chunk: &mut [u8]) -> io::Result<usize> {
        tokio::io::AsyncReadExt::read(&mut self.asynchronous, chunk).await
    }

    /// `None` if the pipe is empty.
    fn try_read(&mut self, chunk: &mut [u8]) -> Option<io::Result<usize>> {
        match self.direct.read(chunk) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => None,
            result => Some(result),
        }
    }
}

/// Polled, because tokio would read on a blocking thread, whose buffer `take` cannot access.
#[cfg(windows)]
struct Pipe(ChildStderr);

#[cfg(windows)]
impl Pipe {
    fn new(stderr: tokio::process::ChildStderr) -> io::Result<Self> {
        Ok(Self(stderr.into_owned_handle()?.into()))
    }

    async fn read(&mut self, chunk: &mut [u8]) -> io::Result<usize> {
        loop {
            tokio::task::coop::consume_budget().await;
            match self.try_read(chunk) {
                Some(result) => return result,
                None => tokio::time::sleep(std::time::Duration::from_millis(1)).await,
            }
        }
    }

    /// `None` if the pipe is empty.
    fn try_read(&mut self, chunk: &mut [u8]) -> Option<io::Result<usize>> {
        use std::os::windows::io::AsRawHandle;
        use std::ptr::null_mut;
        use windows_sys::Win32::System::Pipes::PeekNamedPipe;

        let (handle, mut available) = (self.0.as_raw_handle(), 0);
        // SAFETY: the handle is open, and the one pointer that is not null outlives the call.
        let peeked =
            unsafe { PeekNamedPipe(handle, null_mut(), 0, null_mut(), &mut available, null_mut()) };
        match peeked {
            0 => Some(Err(io::Error::last_os_error())),
            _ => (available > 0).then(|| self.0.read(chunk)),
        }
    }
}
