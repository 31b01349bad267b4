//! Reads the lawns of a stream, or only counts their flowers.

use super::error::{Cause, ReadError, SyntaxError};
use super::grid::Lawn;
use super::lines::Lines;
use super::parser::{ParsedLawn, Parser};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::Read;

/// The result for one lawn of a file.
#[derive(Debug, PartialEq)]
pub struct Titled<T> {
    /// The last line of text above the lawn; empty if there is none.
    pub title: String,
    pub value: T,
}

/// The flowers of each lawn after its last step. The memory use does not depend on a lawn's size.
///
/// ```
/// use td_engine::lawn::reader::count_flowers;
///
/// let counts = count_flowers("Small\n*\nLarger\n*-*\n_|.\n/\\/".as_bytes())?;
/// assert_eq!((counts[1].title.as_str(), counts[1].value), ("Larger", 1));
/// # Ok::<(), td_engine::lawn::error::ReadError>(())
/// ```
pub fn count_flowers(input: impl Read) -> Result<Vec<Titled<u64>>, ReadError> {
    let lawns = parse(input, false)?.into_iter();
    Ok(lawns.map(|lawn| Titled { title: lawn.title, value: lawn.final_flowers }).collect())
}

/// Every lawn of `input`; there is at least one.
pub fn read_lawns(input: impl Read) -> Result<Vec<Titled<Lawn>>, ReadError> {
    parse(input, true)?.into_iter().map(build_lawn).collect()
}

/// The only lawn of `input`.
pub fn read_lawn(input: impl Read) -> Result<Lawn, ReadError> {
    let mut lawns = parse(input, true)?;
    match lawns.get(1) {
        Some(second) => {
            Err(SyntaxError { line: second.first_line, column: 1, cause: Cause::SecondLawn }.into())
        }
        None => Ok(build_lawn(lawns.remove(0))?.value),
    }
}

fn build_lawn(parsed: ParsedLawn) -> Result<Titled<Lawn>, ReadError> {
    let ParsedLawn { title, width: size, stages, .. } = parsed;
    Ok(Titled { title, value: Lawn::new(size, stages.ok_or(ReadError::OutOfMemory { size })?) })
}

fn parse(input: impl Read, stores_stages: bool) -> Result<Vec<ParsedLawn>, ReadError> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let (mut lines, mut parser) = (Lines::new(decoded), Parser::new(stores_stages));
    while let Some(line) = lines.next_line()? {
        parser.push_line(line)?;
    }
    Ok(parser.finish()?)
}
