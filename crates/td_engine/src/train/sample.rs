//! A training position, and its fixed-size record, which NumPy reads as a structured array.

use crate::eval::policy::RecentMoves;
use crate::game::position::Position;
use crate::game::record::Game;
use crate::game::setup::{MAX_GOLD, MIN_SIDE, TURNS};
use crate::game::termination::Termination;
use crate::game::tile::{CELLS, Cell, Costs, GRID, Side, Tile};
use std::ops::RangeInclusive;

const POLICY_MOVES: usize = 20;
/// The item size of `tulips.train.SAMPLE`, whose fields `Sample::write` emits in order.
pub const RECORD_BYTES: usize = CELLS + 8 + 4 + 2 + 3 * POLICY_MOVES + 4 + 4 + 1 + 8 + 2 + 4 + 1;

#[derive(Debug, thiserror::Error)]
#[error("a sample's {field} must be from {} to {}, got {value}", range.start(), range.end())]
pub struct SampleError {
    field: &'static str,
    range: RangeInclusive<i64>,
    value: i64,
}

pub struct Sample {
    pub position: Position,
    pub recent: RecentMoves,
    /// The value target for the mover, from -1 to 1.
    pub value: f32,
    /// The policy target: moves and their weights, in descending order.
    pub policy: Vec<(Cell, f32)>,
    /// Whether the position occurred in the game, and is not a leaf of one of its searches.
    pub is_played: bool,
    pub game_id: u64,
    pub played_move: Option<Cell>,
    /// The game's result for the mover: 1, 0 or -1, or NaN if it is unknown.
    pub result: f32,
    /// Whether `policy` comes from a search with the full node limit.
    pub is_full_search: bool,
}

/// The unread bytes of a record.
struct RecordReader<'a>(&'a [u8]);

impl RecordReader<'_> {
    fn read_bytes<const N: usize>(&mut self) -> [u8; N] {
        let (field, rest) = self.0.split_at(N);
        self.0 = rest;
        std::array::from_fn(|k| field[k])
    }

    fn read_move(&mut self) -> Option<Cell> {
        i16::from_le_bytes(self.read_bytes()).try_into().ok().map(Cell)
    }
}

fn encode_move(cell: Option<Cell>) -> [u8; 2] {
    cell.map_or(-1, |cell| i16::from(cell.0)).to_le_bytes()
}

fn check_field(field: &'static str, value: i64, min: i64, max: i64) -> Result<(), SampleError> {
    let range = min..=max;
    if range.contains(&value) { Ok(()) } else { Err(SampleError { field, range, value }) }
}

impl Sample {
    /// A played position whose policy target is `cell`, with value 0 and no result.
    pub fn from_move(game_id: u64, position: &Position, recent: RecentMoves, cell: Cell) -> Self {
        Self {
            position: position.clone(),
            recent,
            value: 0.0,
            policy: vec![(cell, 1.0)],
            is_played: true,
            game_id,
            played_move: Some(cell),
            result: f32::NAN,
            is_full_search: true,
        }
    }

    /// Appends the record to `output`. It keeps the first `POLICY_MOVES` of `policy`, normalized.
    pub fn write(&self, output: &mut Vec<u8>) -> Result<(), SampleError> {
        let position = &self.position;
        for cost in position.costs().0 {
            check_field("tile cost", cost.into(), 0, u8::MAX.into())?;
        }
        output.extend(position.tiles().map(|tile| tile as u8));
        output.extend(Side::BOTH.into_iter().flat_map(|side| position.gold(side).to_le_bytes()));
        output.extend(self.value.to_le_bytes());
        output.extend((position.plies_left() as u16).to_le_bytes());
        let policy: [_; POLICY_MOVES] =
            std::array::from_fn(|k| self.policy.get(k).copied().unwrap_or_default());
        let scale = u16::MAX as f32 / policy.iter().map(|target| target.1).sum::<f32>();
        output.extend(policy.map(|target| target.0.0));
        output.extend(policy.iter().flat_map(|target| ((target.1 * scale) as u16).to_le_bytes()));
        output.extend(self.recent.0.into_iter().flat_map(encode_move));
        output.extend(position.costs().0.map(|cost| cost as u8));
        output.push(self.is_played.into());
        output.extend(self.game_id.to_le_bytes());
        output.extend(encode_move(self.played_move));
        output.extend(self.result.to_le_bytes());
        output.push(self.is_full_search.into());
        Ok(())
    }

    pub fn read(record: &[u8; RECORD_BYTES]) -> Result<Self, SampleError> {
        let mut reader = RecordReader(record);
        let tiles = reader.read_bytes();
        let gold = [(); 2].map(|()| i32::from_le_bytes(reader.read_bytes()));
        let value = f32::from_le_bytes(reader.read_bytes());
        let plies_left = u16::from_le_bytes(reader.read_bytes());
        let moves = reader.read_bytes::<POLICY_MOVES>().map(Cell);
        let policy =
            moves.map(|cell| (cell, u16::from_le_bytes(reader.read_bytes()) as f32 / 65535.0));
        let recent = RecentMoves([reader.read_move(), reader.read_move()]);
        let costs = Costs(reader.read_bytes().map(i32::from));
        Ok(Self {
            position: build_position(&tiles, gold, plies_left, costs)?,
            recent,
            value,
            policy: policy.into_iter().filter(|target| target.1 > 0.0).collect(),
            is_played: reader.read_bytes() != [0],
            game_id: u64::from_le_bytes(reader.read_bytes()),
            played_move: reader.read_move(),
            result: f32::from_le_bytes(reader.read_bytes()),
            is_full_search: reader.read_bytes() != [0],
        })
    }
}

fn build_position(
    tiles: &[u8; CELLS],
    gold: [i32; 2],
    plies_left: u16,
    costs: Costs,
) -> Result<Position, SampleError> {
    let count_tiles = |stride: usize| {
        tiles.iter().step_by(stride).take(GRID).filter(|&&tile| tile < Tile::Wall as u8).count()
    };
    let (width, height) = (count_tiles(1), count_tiles(GRID));
    check_field("width", width as i64, MIN_SIDE as i64, GRID as i64)?;
    check_field("height", height as i64, MIN_SIDE as i64, GRID as i64)?;
    gold.into_iter().try_for_each(|gold| check_field("gold", gold.into(), 0, MAX_GOLD))?;
    check_field("plies_left", plies_left.into(), 1, 2 * TURNS)?;
    let mut position = Position::new_empty((width, height), gold, plies_left, costs);
    for cell in position.cells().filter(|cell| tiles[cell.index()] != Tile::Soil as u8) {
        let tile = tiles[cell.index()];
        check_field("tile on the field", tile.into(), 0, Tile::Daisy as i64)?;
        position.set(cell, Tile::ON_FIELD[tile as usize]);
    }
    Ok(position)
}

/// Sets the `result` of the samples of one game, from its `result` for `side`.
pub fn set_results(samples: &mut [Sample], side: Side, result: Option<i32>) {
    for sample in samples {
        let sign = if sample.position.side() == side { 1 } else { -1 };
        sample.result = result.map_or(f32::NAN, |result| (sign * result) as f32);
    }
}

/// Returns a sample for each move of `game`. The value target is the result, or 0 if it is unknown.
pub fn convert_game(game_id: u64, game: &Game) -> Vec<Sample> {
    let (mut position, mut recent) = (game.rewind(0).position().clone(), RecentMoves::NONE);
    let mut samples = Vec::new();
    for cell in game.history() {
        samples.push(Sample::from_move(game_id, &position, recent, cell));
        position.plant(cell);
        recent = recent.then(cell);
    }
    if let Some(outcome) = game.outcome().filter(|end| end.termination != Termination::Unfinished) {
        let winner = outcome.winner;
        set_results(&mut samples, winner.unwrap_or(Side::Tulips), Some(winner.is_some().into()));
        samples.iter_mut().for_each(|sample| sample.value = sample.result);
    }
    samples
}
