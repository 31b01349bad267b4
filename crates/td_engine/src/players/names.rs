//! The parser for bot names, such as `bot:nodes=500,cpuct=1.2`.

use super::error::ConfigError;
use crate::search::settings::Settings;

const FLOAT_OPTIONS: [&str; 2] = ["time_ms", "elo"];
const INTEGER_OPTIONS: [&str; 5] = ["nodes", "level", "seed", "memory_mb", "threads"];
const PATH_OPTION: &str = "weights";

#[derive(Debug, PartialEq)]
pub enum OptionValue {
    Integer(i128),
    Float(f64),
    Path(String),
}

/// The options in `name`, or `None` if it does not name the bot.
pub fn parse_bot_name(name: &str) -> Result<Option<Vec<(String, OptionValue)>>, ConfigError> {
    let Some(list) = name.strip_prefix("bot:").or((name == "bot").then_some("")) else {
        return Ok(None);
    };
    let mut options: Vec<String> = Vec::new();
    for segment in list.trim().split(',') {
        match options.last_mut() {
            // A comma that no `key=` follows is part of a file name.
            Some(previous) if !starts_with_key(segment) => *previous += &format!(",{segment}"),
            _ => options.push(segment.trim_start().into()),
        }
    }
    let parsed = options.into_iter().filter(|option| !option.is_empty()).map(|option| {
        parse_option(&option).ok_or_else(|| ConfigError::UnreadableOption {
            player: name.into(),
            option,
            expected: format_option_names(),
        })
    });
    parsed.collect::<Result<_, _>>().map(Some)
}

fn starts_with_key(segment: &str) -> bool {
    let is_key_character =
        |character: char| character.is_alphanumeric() || "_-".contains(character);
    segment.trim_start().split_once('=').is_some_and(|(key, _)| key.chars().all(is_key_character))
}

fn parse_option(option: &str) -> Option<(String, OptionValue)> {
    let (key, text) = option.split_once('=')?;
    let (key, number) = (key.replace('-', "_"), text.trim().replace('_', ""));
    let value = match &*key {
        PATH_OPTION => OptionValue::Path(text.into()),
        key if INTEGER_OPTIONS.contains(&key) => OptionValue::Integer(number.parse().ok()?),
        key if FLOAT_OPTIONS.contains(&key) || Settings::find_declaration(key).is_some() => {
            OptionValue::Float(number.parse().ok()?)
        }
        _ => return None,
    };
    Some((key, value))
}

fn format_option_names() -> String {
    let settings = Settings::DECLARATIONS.iter().map(|declaration| declaration.name);
    let names =
        FLOAT_OPTIONS.into_iter().chain(INTEGER_OPTIONS).chain([PATH_OPTION]).chain(settings);
    names.map(|name| format!("{name}=")).collect::<Vec<_>>().join(", ")
}
