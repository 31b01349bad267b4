//! Lines of a stream, with any line ends, in a buffer of fixed size.

use std::io::{self, Read};

/// The buffer's size: enough for the longest row with indentation, and small enough to stay in cache.
pub const MAX_LINE_BYTES: usize = 1 << 18;

pub struct Lines<R> {
    input: R,
    buffer: Vec<u8>,
    start: usize,
    /// Bytes from `start` up to here hold no line end.
    search_offset: usize,
    end: usize,
    after_carriage_return: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self {
            input,
            buffer: vec![0; MAX_LINE_BYTES],
            start: 0,
            search_offset: 0,
            end: 0,
            after_carriage_return: false,
        }
    }

    /// The next line without its end. One that fills the buffer is truncated at `MAX_LINE_BYTES`.
    pub fn next_line(&mut self) -> io::Result<Option<&[u8]>> {
        loop {
            if self.start < self.end
                && std::mem::take(&mut self.after_carriage_return)
                && self.buffer[self.start] == b'\n'
            {
                self.start += 1;
                self.search_offset = self.start;
            }
            if let Some(offset) =
                memchr::memchr2(b'\n', b'\r', &self.buffer[self.search_offset..self.end])
            {
                let line = self.start..self.search_offset + offset;
                self.after_carriage_return = self.buffer[line.end] == b'\r';
                (self.start, self.search_offset) = (line.end + 1, line.end + 1);
                return Ok(Some(&self.buffer[line]));
            }
            if self.end == MAX_LINE_BYTES {
                self.buffer.copy_within(self.start.., 0);
                (self.start, self.end) = (0, self.end - self.start);
            }
            self.search_offset = self.end;
            match self.input.read(&mut self.buffer[self.end..])? {
                0 => {
                    let line = std::mem::replace(&mut self.start, self.end)..self.end;
                    return Ok(Some(&self.buffer[line]).filter(|line| !line.is_empty()));
                }
                byte_count => self.end += byte_count,
            }
        }
    }
}
