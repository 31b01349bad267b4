//! Why a game ended.

/// The cause of a game's end. Python sees it as `tulips.Termination`.
///
/// ```
/// use td_engine::game::termination::Termination;
///
/// assert_eq!(Termination::Crash.reason(), "timeout");
/// assert!(Termination::Crash.is_forfeit());
/// assert!(!Termination::Adjudicated.is_forfeit());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Termination {
    LastTurn,
    /// The mover could afford no tile, whatever it then answered.
    NoAffordableTile,
    /// The mover chose a tile that it could not afford, although it could afford another.
    UnaffordableTile,
    OffField,
    UnreadableAnswer,
    /// A timeout whose cause was not recorded.
    Timeout,
    NoAnswer,
    LateAnswer,
    EarlyExit,
    Crash,
    ClosedOutput,
    EndlessLine,
    Adjudicated,
    Resigned,
    Unfinished,
    Other,
}

use Termination::*;

impl Termination {
    /// In the order of the discriminants.
    pub const ALL: [Self; 16] = [
        LastTurn,
        NoAffordableTile,
        UnaffordableTile,
        OffField,
        UnreadableAnswer,
        Timeout,
        NoAnswer,
        LateAnswer,
        EarlyExit,
        Crash,
        ClosedOutput,
        EndlessLine,
        Adjudicated,
        Resigned,
        Unfinished,
        Other,
    ];

    /// The value of the Python enum member. Replays and match results store it.
    pub fn name(self) -> &'static str {
        match self {
            LastTurn => "last turn",
            NoAffordableTile => "no tile is affordable",
            UnaffordableTile => "tile too dear",
            OffField => "tile off the field",
            UnreadableAnswer => "unreadable answer",
            Timeout => "timeout",
            NoAnswer => "no answer in time",
            LateAnswer => "late answer",
            EarlyExit => "early exit",
            Crash => "crash",
            ClosedOutput => "closed output",
            EndlessLine => "endless line",
            Adjudicated => "adjudicated",
            Resigned => "resigned",
            Unfinished => "interrupted",
            Other => "other",
        }
    }

    /// The default of `Outcome::reason`: the official referee's verdict, where it has one.
    pub fn reason(self) -> &'static str {
        match self {
            NoAffordableTile | UnaffordableTile => "out of gold",
            OffField => "invalid location",
            UnreadableAnswer => "invalid action",
            Timeout | NoAnswer | LateAnswer | EarlyExit | Crash | ClosedOutput | EndlessLine => {
                "timeout"
            }
            LastTurn | Adjudicated | Resigned | Unfinished | Other => self.name(),
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|termination| termination.name() == name)
    }

    /// Classifies a caller's own `reason`: a name, an official verdict, or else `Other`.
    pub fn from_reason(reason: &str) -> Self {
        let by_verdict = [UnaffordableTile, OffField, UnreadableAnswer];
        Self::from_name(reason)
            .or_else(|| by_verdict.into_iter().find(|termination| termination.reason() == reason))
            .unwrap_or(Other)
    }

    /// Whether a side lost the game by its own action, or by its failure to act.
    pub fn is_forfeit(self) -> bool {
        !matches!(self, LastTurn | Adjudicated | Unfinished)
    }
}
