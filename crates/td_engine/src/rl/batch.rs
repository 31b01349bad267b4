//! Many environments that are reset, stepped and copied together.

use super::buffers::{ObservationSlices, SlotSlices, StepSlices};
use super::encoding::{PLANES, Planes, encode_planes};
use super::env::{AgentSide, EnvState, get_reward};
use super::error::{BatchError, MAX_GAMES};
use super::executor::{BatchExecutor, OpponentReply};
use super::start::Start;
use crate::game::generation::generate_field;
use crate::game::position::Position;
use crate::game::tile::{CELLS, Cell};
use crate::rng::Rng;
use crate::thread_pool::InterruptCheck;
use std::collections::TryReserveError;

/// `collect` that returns an error instead of aborting when memory runs out.
pub fn try_collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, TryReserveError> {
    let mut vector = try_with_capacity(items.len())?;
    vector.extend(items);
    Ok(vector)
}

pub fn try_with_capacity<T>(count: usize) -> Result<Vec<T>, TryReserveError> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(count)?;
    Ok(vector)
}

fn check_length(name: &'static str, expected: usize, actual: usize) -> Result<(), BatchError> {
    if actual == expected { Ok(()) } else { Err(BatchError::Length { name, expected, actual }) }
}

/// Validates that there are `count` actions, each from 0 to 255.
pub fn parse_actions(actions: &[i64], count: usize) -> Result<Vec<Cell>, BatchError> {
    check_length("actions", count, actions.len())?;
    // A fold without an early exit is vectorized.
    if actions.iter().fold(0, |bits, action| bits | action) >> 8 != 0
        && let Some(&action) = actions.iter().find(|&action| action >> 8 != 0)
    {
        return Err(BatchError::Action(action));
    }
    Ok(try_collect(actions.iter().map(|&action| Cell(action as u8)))?)
}

/// What makes the opponent's moves during a call.
pub enum Opponent<'a> {
    /// The executor's built-in player, if it has one.
    BuiltIn(&'a mut BatchExecutor, InterruptCheck<'a>),
    /// A function from the games in which the opponent is to move to one action for each.
    External(&'a mut dyn FnMut(Batch) -> Result<Vec<Cell>, BatchError>),
}

/// A fixed number of slots, each with one game.
///
/// ```
/// use td_engine::game::generation::generate_field;
/// use td_engine::rl::batch::Batch;
///
/// let batch = Batch::from_positions([generate_field(1), generate_field(2)].iter())?;
/// let copies = batch.take(&[1, 1, 0])?;
/// assert_eq!(copies.get_states()?[0].game.position(), &generate_field(2));
/// # Ok::<(), td_engine::rl::error::BatchError>(())
/// ```
pub struct Batch {
    /// Empty before the first reset, and after a reset or a step that failed.
    states: Vec<EnvState>,
    size: usize,
    agent_side: AgentSide,
}

impl Batch {
    /// A batch that needs `reset` or `load` before any other call.
    pub fn new(size: i64, agent_side: AgentSide) -> Result<Self, BatchError> {
        match usize::try_from(size) {
            Ok(size @ 1..=MAX_GAMES) => Ok(Self { states: Vec::new(), size, agent_side }),
            _ => Err(BatchError::Size(size)),
        }
    }

    /// A batch in which the agent plays both sides.
    pub fn from_positions<'a>(
        positions: impl ExactSizeIterator<Item = &'a Position>,
    ) -> Result<Self, BatchError> {
        let states =
            try_collect(positions.map(|position| EnvState::new(position.clone(), Rng(0))))?;
        Ok(Self { size: states.len(), states, agent_side: AgentSide::Both })
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn get_states(&self) -> Result<&[EnvState], BatchError> {
        if self.states.len() == self.size { Ok(&self.states) } else { Err(BatchError::NotReset) }
    }

    pub fn get_state(&self, slot: i64) -> Result<&EnvState, BatchError> {
        let states = self.get_states()?;
        usize::try_from(slot).ok().and_then(|index| states.get(index)).ok_or(BatchError::Slot(slot))
    }

    pub fn try_clone(&self) -> Result<Self, BatchError> {
        Ok(Self { states: try_collect(self.states.iter().cloned())?, ..*self })
    }

    /// Fills every slot with one of `states`, and derives the slots' random streams from `seed`.
    pub fn load(&mut self, mut states: Vec<EnvState>, seed: u64) -> Result<(), BatchError> {
        check_length("games", self.size, states.len())?;
        let mut seeds = Rng::new(seed);
        states.iter_mut().for_each(|state| state.rng = Rng::new(seeds.next_u64()));
        self.states = states;
        Ok(())
    }

    /// Starts a new game in every slot. Without `seed`, each slot continues its random stream.
    pub fn reset(
        &mut self,
        seed: Option<u64>,
        start: &Start,
        opponent: Opponent,
        observations: ObservationSlices,
    ) -> Result<(), BatchError> {
        if let Some(seed) = seed {
            let placeholder = EnvState::new(generate_field(0), Rng(0));
            self.load(try_collect(std::iter::repeat_n(placeholder, self.size))?, seed)?;
        }
        let agent_side = self.agent_side;
        self.run(opponent, (), observations, |states, (), reply| {
            states.iter_mut().for_each(|state| state.reset(start, agent_side));
            reply(states)
        })?;
        Ok(())
    }

    /// Applies one action per slot, then the opponent's replies. With `restart`, finished games are
    /// replaced. Returns the last observation of each finished game, for the side that acted.
    pub fn step(
        &mut self,
        slices: StepSlices,
        restart: Option<&Start>,
        opponent: Opponent,
        observations: ObservationSlices,
    ) -> Result<Vec<Planes>, BatchError> {
        let restart = restart.map(|start| (start, self.agent_side));
        let job = |states: &mut _, slices, reply: OpponentReply| {
            step_chunk(states, slices, restart, reply)
        };
        let mut chunks = self.run(opponent, slices, observations, job)?;
        if chunks.len() == 1 {
            return Ok(chunks.remove(0));
        }
        let count = chunks.iter().map(Vec::len).sum();
        let mut final_planes =
            try_with_capacity(count).inspect_err(|_| self.states = Vec::new())?;
        chunks.into_iter().for_each(|chunk| final_planes.extend(chunk));
        Ok(final_planes)
    }

    /// Writes the observation and the mask of every slot.
    pub fn observe(
        &mut self,
        opponent: Opponent,
        observations: ObservationSlices,
    ) -> Result<(), BatchError> {
        self.run(opponent, (), observations, |_, (), _| Ok(())).map(drop)
    }

    /// If `job` fails, the games are dropped: the caller could not tell which of them had changed.
    fn run<S: SlotSlices, T: Send>(
        &mut self,
        opponent: Opponent,
        slices: S,
        observations: ObservationSlices,
        job: impl Fn(&mut [EnvState], S, OpponentReply) -> Result<T, BatchError> + Sync,
    ) -> Result<Vec<T>, BatchError> {
        self.get_states()?;
        let states = &mut self.states;
        let results = match opponent {
            Opponent::BuiltIn(executor, is_interrupted) => {
                executor.run(states, slices, observations, is_interrupted, job)
            }
            Opponent::External(select_actions) => {
                let result =
                    job(states, slices, &mut |states| query_opponent(select_actions, states));
                observations.write(states);
                result.map(|result| vec![result])
            }
        };
        results.inspect_err(|_| self.states = Vec::new())
    }

    /// A batch with copies of the states in `slots`, which may repeat.
    pub fn take(&self, slots: &[i64]) -> Result<Self, BatchError> {
        if slots.len() > MAX_GAMES {
            return Err(BatchError::Size(slots.len() as i64));
        }
        self.check_slots(slots)?;
        let states = try_collect(slots.iter().map(|&slot| self.states[slot as usize].clone()))?;
        Ok(Self { size: states.len(), states, ..*self })
    }

    /// Moves `states` into `slots`. With `keep_streams`, each slot keeps its random stream.
    pub fn put(
        &mut self,
        slots: &[i64],
        states: Vec<EnvState>,
        keep_streams: bool,
    ) -> Result<(), BatchError> {
        check_length("games", slots.len(), states.len())?;
        self.check_slots(slots)?;
        for (&slot, mut state) in slots.iter().zip(states) {
            let target = &mut self.states[slot as usize];
            if keep_streams {
                state.rng = target.rng.clone();
            }
            *target = state;
        }
        Ok(())
    }

    fn check_slots(&self, slots: &[i64]) -> Result<(), BatchError> {
        self.get_states()?;
        slots.iter().try_for_each(|&slot| self.get_state(slot).map(drop))
    }

    /// One line per state.
    pub fn serialize(&self) -> Result<String, BatchError> {
        let mut text = String::new();
        for line in self.states.iter().map(|state| format!("{state}\n")) {
            text.try_reserve(line.len())?;
            text += &line;
        }
        Ok(text)
    }

    /// Restores the states that `serialize` wrote for a batch of this size.
    pub fn deserialize(&mut self, text: &str) -> Result<(), BatchError> {
        let mut states = try_with_capacity(if text.is_empty() { 0 } else { self.size })?;
        for line in text.lines().take(self.size) {
            states.push(EnvState::parse(line).ok_or(BatchError::Damaged)?);
        }
        self.states = states;
        Ok(())
    }
}

fn query_opponent(
    select_actions: &mut dyn FnMut(Batch) -> Result<Vec<Cell>, BatchError>,
    states: &mut [EnvState],
) -> Result<(), BatchError> {
    let mut pending = try_with_capacity(states.len())?;
    pending.extend(states.iter_mut().filter(|state| state.is_opponent_to_move()));
    if !pending.is_empty() {
        let batch = Batch::from_positions(pending.iter().map(|state| state.game.position()))?;
        pending.into_iter().zip(select_actions(batch)?).for_each(|(state, cell)| state.act(cell));
    }
    Ok(())
}

fn step_chunk(
    states: &mut [EnvState],
    StepSlices { actions, rewards, terminations, gold_changes }: StepSlices,
    restart: Option<(&Start, AgentSide)>,
    reply: OpponentReply,
) -> Result<Vec<Planes>, BatchError> {
    let (mut acting_sides, mut final_planes) = (try_with_capacity(states.len())?, Vec::new());
    for ((state, &cell), gold) in states.iter_mut().zip(actions).zip(&mut *gold_changes) {
        acting_sides.push(state.agent_side);
        *gold = state.get_gold_pair(state.agent_side);
        state.act(cell);
    }
    reply(states)?;
    rewards.fill(0.0);
    terminations.fill(0);
    for (index, (state, side)) in states.iter_mut().zip(acting_sides).enumerate() {
        let (before, after) = (gold_changes[index], state.get_gold_pair(side));
        gold_changes[index] = [after[0] - before[0], after[1] - before[1]];
        let Some(outcome) = state.game.is_over().then(|| state.game.outcome()).flatten() else {
            continue;
        };
        terminations[index] = 1 + outcome.termination as u8;
        if !std::mem::replace(&mut state.is_rewarded, true) {
            rewards[index] = get_reward(&state.game, side);
        }
        final_planes.try_reserve(1)?;
        let mut planes = [[0; CELLS]; PLANES];
        encode_planes(state.game.position(), side, &mut planes);
        final_planes.push(planes);
        if let Some((start, agent_side)) = restart {
            state.reset(start, agent_side);
        }
    }
    if restart.is_some() && !final_planes.is_empty() {
        reply(states)?;
    }
    Ok(final_planes)
}
