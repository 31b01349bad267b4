//! The search's settings, each declared once with its default and range.

/// The most edges of a node other than the root.
pub const MAX_MOVES: usize = 32;

macro_rules! declare_settings {
    ($($(#[doc = $description:literal])* $name:ident: $kind:ty = $default:literal, $min:literal..=$max:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Settings {
            $($(#[doc = $description])* pub $name: $kind,)*
        }

        impl Settings {
            pub const STANDARD: Self = Self { $($name: $default,)* };

            // Not exported.
            pub const DECLARATIONS: &[Declaration] = &[$(Declaration {
                name: stringify!($name),
                description: concat!($($description),*),
                default: $default as f64,
                range: ($min as f64, $max as f64),
                is_integer: 0.5 as $kind == 0 as $kind,
                write: |settings, value| settings.$name = value as $kind,
            },)*];
        }
    };
}

declare_settings! {
    /// The weight of the prior against the value in the PUCT rule.
    cpuct: f32 = 0.93, 0.05..=5.0;
    /// Added to cpuct each time that a node's visits double.
    cpuct_growth: f32 = 0.1, 0.0..=1.0;
    /// cpuct is divided by 1 plus this times the node's depth.
    cpuct_decay: f32 = 0.08, 0.0..=1.0;
    /// The fraction of cpuct that a node loses per unit of value above the root's.
    cpuct_lead: f32 = 1.4, 0.0..=3.5;
    /// The minimum fraction of cpuct that remains at values near -1 and 1.
    cpuct_floor: f32 = 0.23, 0.01..=1.0;
    /// First-play urgency reduction: how far below its parent's value an untried move starts.
    fpu: f32 = -0.04, -1.0..=1.0;
    /// Added to fpu in proportion to the total prior of the tried moves.
    fpu_growth: f32 = 0.36, -1.0..=2.0;
    /// The weight of the network's value in first-play urgency, against the searched value.
    fpu_own: f32 = 0.17, 0.0..=1.0;
    /// The weight of the network's value in a node's mean, in visits.
    own_weight: f32 = 1.15, 0.1..=10.0;
    /// The weight of the best move in a node's value, against the mean of its visits.
    lean: f32 = 0.45, 0.0..=1.0;
    /// The history heuristic's bonus, in logits per unit of a move's advantage over its parent.
    history: f32 = 15.0, 0.0..=30.0;
    /// The step size of the history tables that are keyed by recent moves, tiles or flowers.
    history_step: f32 = 0.15, 0.0..=0.4;
    /// The step size of the history table that all positions share.
    history_global_step: f32 = 0.055, 0.0..=0.4;
    /// The largest advantage that the history records.
    history_max_gain: f32 = 0.12, 0.0..=0.24;
    /// The largest disadvantage that the history records.
    history_max_loss: f32 = 0.075, 0.0..=0.24;
    /// Added to each recorded advantage, because most moves are a little worse than their parent.
    history_offset: f32 = 0.02, -0.06..=0.06;
    /// Divides the policy's logits. Above 1, it flattens the prior.
    policy_temperature: f32 = 1.75, 0.5..=5.0;
    /// The maximum number of moves at a node.
    width: usize = 22, 1..=MAX_MOVES;
    /// The maximum distance of a move's logit below the best.
    window: f32 = 8.0, 1.0..=20.0;
    /// The visits that a selected move gets at once, as a fraction of those that it has.
    batch: f32 = 0.6, 0.0..=2.0;
    /// The value that a pending visit loses, with several threads or an external evaluator.
    virtual_loss: f32 = 0.1, 0.0..=2.0;
    /// Multiplies cpuct at the root.
    root_cpuct: f32 = 1.6, 0.2..=10.0;
    /// Replaces width at the root.
    root_width: usize = 32, 1..=256;
    /// Replaces window at the root.
    root_window: f32 = 13.0, 1.0..=50.0;
    /// Multiplies policy_temperature at the root.
    root_temperature: f32 = 1.1, 0.5..=5.0;
    /// Replaces batch at the root.
    root_batch: f32 = 0.2, 0.0..=2.0;
    /// The scale of the Gumbel noise on the root's logits. A small value breaks ties by seed.
    root_noise: f32 = 0.02, 0.0..=10.0;
    /// The minimum prior of the root's largest harvest, relative to the likeliest move's.
    harvest_prior: f32 = 0.03, 0.0..=1.0;
    /// The margin of the lower confidence bound that selects the move to play, at one visit.
    lcb: f32 = 1.1, 0.0..=5.0;
    /// The value added at the root for a move that multiplies the gold, to order winning moves.
    profit_bonus: f32 = 0.01, 0.0..=1.0;
}

// Not exported.
pub struct Declaration {
    pub name: &'static str,
    pub description: &'static str,
    pub default: f64,
    pub range: (f64, f64),
    pub is_integer: bool,
    write: fn(&mut Settings, f64),
}

// Not exported.
impl Settings {
    /// The settings of release 0.1.0, which the levels use. Every later feature is disabled.
    pub const RELEASE_0_1: Self = Self {
        cpuct: 0.85,
        cpuct_growth: 0.0,
        cpuct_decay: 0.0,
        cpuct_lead: 0.0,
        cpuct_floor: 0.25,
        fpu: 0.12,
        fpu_growth: 0.0,
        fpu_own: 0.0,
        own_weight: 1.0,
        lean: 0.0,
        history: 0.0,
        history_step: 0.15,
        history_global_step: 0.055,
        history_max_gain: 0.12,
        history_max_loss: 0.075,
        history_offset: 0.02,
        policy_temperature: 1.6666666,
        width: 16,
        window: 5.5,
        batch: 0.6,
        virtual_loss: 0.1,
        root_cpuct: 1.0,
        root_width: 32,
        root_window: 12.0,
        root_temperature: 1.25,
        root_batch: 0.125,
        root_noise: 0.02,
        harvest_prior: 0.03,
        lcb: 0.8,
        profit_bonus: 0.0,
    };

    pub fn find_declaration(name: &str) -> Option<&'static Declaration> {
        Self::DECLARATIONS.iter().find(|declaration| declaration.name == name)
    }

    pub fn set_value(&mut self, declaration: &Declaration, value: f64) -> Result<(), SettingError> {
        let Declaration { name, range: (min, max), is_integer, .. } = *declaration;
        if !(min..=max).contains(&value) {
            return Err(SettingError::OutOfRange { name, min, max, value });
        }
        if is_integer && value.fract() != 0.0 {
            return Err(SettingError::NotAnInteger { name, value });
        }
        (declaration.write)(self, value);
        Ok(())
    }
}

// Not exported.
#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("{name} must be from {min} to {max}, got {value}")]
    OutOfRange { name: &'static str, min: f64, max: f64, value: f64 },
    #[error("{name} must be an integer, got {value}")]
    NotAnInteger { name: &'static str, value: f64 },
}
