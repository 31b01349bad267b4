//! Classifies the text that people put around and between a lawn's tiles.

use super::stages::SYMBOLS;

pub fn is_symbol(character: char) -> bool {
    u8::try_from(character).is_ok_and(|byte| SYMBOLS.contains(&byte))
}

pub fn is_padding(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// A Markdown code fence, with or without the name of a language.
pub fn is_fence(text: &str) -> bool {
    let language = text.trim_start_matches(['`', '~']).trim_start();
    (text.starts_with("```") || text.starts_with("~~~"))
        && language.chars().all(char::is_alphanumeric)
}

pub fn is_rule(text: &str) -> bool {
    text.chars().all(|character| character == '=')
}

/// A title or a sentence, as opposed to a row with a typo or two.
pub fn is_prose(text: &str) -> bool {
    let letter_count = text.chars().filter(|character| character.is_alphanumeric()).count();
    let symbol_count = text.chars().filter(|&character| is_symbol(character)).count();
    let is_word = |word: &str| {
        let word = word.trim_start_matches("**").trim_end_matches("**");
        let word = word.trim_end_matches([':', '.', ',', '!', '?']);
        word.chars().count() >= 3 && word.chars().all(char::is_alphabetic)
    };
    letter_count > 2 * symbol_count || text.split_whitespace().any(is_word)
}

/// `text` without its padding, if there is padding between every two of its other characters.
pub fn remove_spacing(text: &str) -> Option<String> {
    let (mut characters, mut follows_padding) = (String::with_capacity(text.len() / 2 + 1), true);
    for character in text.chars() {
        if is_padding(character) {
            follows_padding = true;
        } else if std::mem::take(&mut follows_padding) {
            characters.push(character);
        } else {
            return None;
        }
    }
    (characters.len() < text.len()).then_some(characters)
}

/// The column, from 1, of the tile at `tile_index` in `line`, or of the line's end if there is none.
pub fn find_tile_column(line: &str, tile_index: usize) -> usize {
    let tiles = line.chars().zip(1..).filter(|&(character, _)| !is_padding(character));
    tiles
        .map(|(_, column)| column)
        .nth(tile_index)
        .unwrap_or_else(|| line.trim_end_matches(is_padding).chars().count() + 1)
}
