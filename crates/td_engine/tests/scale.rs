//! The Elo scale and the levels, which are frozen across releases.

use td_engine::game::generation::generate_field;
use td_engine::game::record::Game;
use td_engine::game::tile::{Cell, Side};
use td_engine::players::config::Options;
use td_engine::players::engine::Engine;
use td_engine::players::scale::{MAX_ELO, Strength};
use td_engine::players::{Player, lead, levels};
use td_engine::rng::Rng;

fn create_player(elo: u32) -> Player {
    Player::from_config(
        &Options { elo: Some(elo.into()), ..Options::default() }.validate().unwrap(),
    )
}

fn get_strength(elo: u32) -> Strength {
    Strength::from_elo(elo.into()).unwrap()
}

/// The moves of a self-play game.
fn play_game(mut player: Player, seed: u32, max_plies: usize) -> Vec<Cell> {
    let (mut position, mut rng, mut moves) = (generate_field(seed.into()), Rng::new(1), Vec::new());
    while !position.is_over() && moves.len() < max_plies {
        let cell = player.select_move(&position, &mut rng, &mut || false).unwrap();
        position.plant(cell);
        moves.push(cell);
    }
    moves
}

#[test]
fn elo_zero_is_the_random_player() {
    assert!(play_game(create_player(0), 1, 256) == play_game(Player::Random, 1, 256));
}

#[test]
fn levels_from_3_equal_their_elo() {
    for level in 3..=levels::ELOS.len() {
        assert_eq!(Strength::from_level(level), get_strength(levels::ELOS[level - 1]));
    }
}

#[test]
fn out_of_range_elo_is_rejected() {
    for elo in [-1.0, f64::from(MAX_ELO) + 0.5, f64::NAN] {
        assert_eq!(Strength::from_elo(elo), None, "{elo}");
    }
}

/// A change would invalidate ratings. It hashes every setting and level, and the moves of the
/// settings that play quickly.
#[test]
fn scale_signature_is_unchanged() {
    let mut hasher = crc32fast::Hasher::new();
    for elo in 0..=5000 {
        let Strength { random_move_rates: rates, nodes, root_noise } = get_strength(elo);
        for number in [rates.uniform, rates.cheapest, nodes as f32, root_noise] {
            hasher.update(&number.to_le_bytes());
        }
    }
    levels::ELOS.iter().for_each(|elo| hasher.update(&elo.to_le_bytes()));
    for elo in (0..=4000).step_by(100) {
        let max_plies = if get_strength(elo).nodes == 1 { 256 } else { 30 };
        play_game(create_player(elo), elo, max_plies)
            .iter()
            .for_each(|cell| hasher.update(&[cell.0]));
    }
    assert_eq!(format!("{:08x}", hasher.finalize()), "bd688b1c");
}

/// A change would select other balanced openings, so saved matches could not be extended.
#[test]
fn level_leads_are_unchanged() {
    let mut positions: Vec<_> = (0..3).map(generate_field).collect();
    positions.push(generate_field(1));
    positions[3].add_gold(Side::Tulips, 4900);
    for seed in 0..4 {
        let mut position = generate_field(seed.into());
        for cell in play_game(create_player(1500), seed, 12) {
            positions.push(position.clone());
            position.plant(cell);
        }
    }
    let games: Vec<_> = positions.into_iter().map(Game::new).collect();
    let config = Options { level: Some(10), ..Options::default() }.validate().unwrap();
    let leads =
        Engine::new(config).estimate_leads(&games, lead::DEFAULT_NODES, &mut || false).unwrap();
    assert_eq!(
        leads[..4],
        [3.536095082759857, 3.5096300840377808, 3.4986914098262787, 4904.216642290354]
    );
    let bytes: Vec<_> = leads.iter().flat_map(|lead| lead.to_le_bytes()).collect();
    assert_eq!(format!("{:08x}", crc32fast::hash(&bytes)), "d240cfc9");
}
