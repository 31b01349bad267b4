//! Parsing of a bot's answer, identical to the official referee's.

/// The official referee's sentinel for an answer that it could not parse.
const UNREADABLE: (i32, i32) = (-999, -999);

/// The zero of each run of ten digits that Java's `Integer.parseInt` takes. It reads UTF-16 code
/// units, so the digits above U+FFFF are not among them.
const DIGIT_ZEROS: [u32; 37] = [
    0x0030, 0x0660, 0x06F0, 0x07C0, 0x0966, 0x09E6, 0x0A66, 0x0AE6, 0x0B66, 0x0BE6, 0x0C66, 0x0CE6,
    0x0D66, 0x0DE6, 0x0E50, 0x0ED0, 0x0F20, 0x1040, 0x1090, 0x17E0, 0x1810, 0x1946, 0x19D0, 0x1A80,
    0x1A90, 0x1B50, 0x1BB0, 0x1C40, 0x1C50, 0xA620, 0xA8D0, 0xA900, 0xA9D0, 0xA9F0, 0xAA50, 0xABF0,
    0xFF10,
];

/// Returns the row, the column and the comment, or `None` for an invalid action.
///
/// ```
/// use td_engine::arena::answer::parse_answer;
///
/// assert_eq!(parse_answer("3 4 good luck"), Some((3, 4, "good luck")));
/// assert_eq!(parse_answer("3,4"), None);
/// ```
pub fn parse_answer(line: &str) -> Option<(i32, i32, &str)> {
    let mut parts = line.splitn(3, ' ');
    let (row, col) = (parse_java_int(parts.next()?)?, parse_java_int(parts.next()?)?);
    ((row, col) != UNREADABLE).then(|| (row, col, parts.next().unwrap_or("")))
}

fn parse_java_int(token: &str) -> Option<i32> {
    let to_ascii = |symbol: char| {
        let digit = |&zero| char::from_digit(u32::from(symbol).checked_sub(zero)?, 10);
        DIGIT_ZEROS.iter().find_map(digit).unwrap_or(symbol)
    };
    token.chars().map(to_ascii).collect::<String>().parse().ok()
}
