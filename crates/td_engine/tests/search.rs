//! Analysis and the endgame solver, on the network and on an external evaluator.

use td_engine::eval::evaluator::Evaluator;
use td_engine::eval::weights_file;
use td_engine::game::generation::generate_field;
use td_engine::game::position::Position;
use td_engine::game::text::parse_notation;
use td_engine::game::tile::Cell;
use td_engine::search::analysis::MoveAnalysis;
use td_engine::search::analysis::evaluation::{Policy, evaluate_position};
use td_engine::search::external::{Job, analyse_jobs, analyse_move_jobs};
use td_engine::search::limits::Limits;
use td_engine::search::searcher::Searcher;
use td_engine::search::settings::Settings;
use td_engine::simd::SimdBackend;

/// Tulips win by harvesting at (0, 3), and draw otherwise.
const LAST_TURN: &str = "TTT5/8/8/2R5/8/8/8/7D tulips 100 100 1";

fn create_evaluator() -> Evaluator {
    Evaluator::new(weights_file::load(weights_file::SHIPPED).unwrap().into(), SimdBackend::best())
}

fn create_searcher() -> Searcher {
    Searcher::try_new(create_evaluator(), Settings::STANDARD, 0, 160).unwrap()
}

fn create_external_evaluator()
-> impl FnMut(&[Position], &mut [f32], &mut [Policy]) -> Result<(), ()> {
    let mut evaluator = create_evaluator();
    move |positions, values, policies| {
        for (index, position) in positions.iter().enumerate() {
            (values[index], policies[index]) = evaluate_position(&mut evaluator, position);
        }
        Ok(())
    }
}

/// Returns the analysis on the network, and on the same network as an external evaluator.
fn analyse_both_ways(position: &Position, nodes: u64, top: usize) -> [Vec<MoveAnalysis>; 2] {
    let (searcher, limits) = (&mut create_searcher(), Limits::from_nodes(nodes));
    let built_in = searcher.analyse(position, &limits, top, &mut || false);
    let jobs = &mut [Job { searcher, position, limits }];
    [built_in, analyse_jobs(jobs, top, 8, &mut create_external_evaluator()).unwrap().remove(0)]
}

#[test]
fn analyse_returns_top_distinct_moves_or_all_legal_ones() {
    let (start, endgame) = (generate_field(1), parse_notation(LAST_TURN).unwrap());
    for (position, top, expected) in [(&start, 50, 50), (&endgame, 5, 5), (&endgame, 256, 64)] {
        for analyses in analyse_both_ways(position, 200, top) {
            let mut cells: Vec<u8> = analyses.iter().map(|analysis| analysis.line[0].0).collect();
            cells.sort_unstable();
            cells.dedup();
            assert_eq!((analyses.len(), cells.len()), (expected, expected));
            assert!(analyses[0].visits > 0);
            assert!(analyses.is_sorted_by_key(|analysis| analysis.visits == 0));
        }
    }
}

#[test]
fn top_does_not_change_the_search() {
    let get_best = |top| {
        let best = analyse_both_ways(&generate_field(1), 200, top).map(|mut all| all.remove(0));
        best.map(|analysis| (analysis.line, analysis.value, analysis.visits))
    };
    assert_eq!(get_best(1), get_best(100));
}

#[test]
fn last_turn_is_solved_for_every_move() {
    for analyses in analyse_both_ways(&parse_notation(LAST_TURN).unwrap(), 200, 64) {
        let best = &analyses[0];
        assert_eq!((best.line[0], best.value, best.win_chance), (Cell::at(0, 3), 1.0, 1.0));
        assert!(analyses.iter().all(|analysis| analysis.proven));
        let on_rocks = analyses.iter().find(|analysis| analysis.line[0] == Cell::at(3, 2));
        assert_eq!(on_rocks.unwrap().value, -1.0);
    }
}

#[test]
fn analyse_move_proves_wins_and_draws() {
    let (searcher, position) = (&mut create_searcher(), &parse_notation(LAST_TURN).unwrap());
    for (cell, expected) in [(Cell::at(0, 3), 1.0), (Cell::at(5, 5), 0.0)] {
        let limits = Limits::from_nodes(50);
        let built_in = searcher.analyse_move(position, cell, &limits, &mut || false);
        let jobs = &mut [Job { searcher, position, limits }];
        let external = analyse_move_jobs(jobs, &[cell], 8, &mut create_external_evaluator());
        for analysis in [built_in, external.unwrap().remove(0)] {
            assert_eq!((analysis.line[0], analysis.value, analysis.proven), (cell, expected, true));
        }
    }
}

#[test]
fn jobs_in_one_batch_match_jobs_run_alone() {
    let analyse_fields = |seeds: &[i64]| -> Vec<_> {
        let mut searches: Vec<_> =
            seeds.iter().map(|&seed| (create_searcher(), generate_field(seed), seed)).collect();
        let mut jobs: Vec<_> = (searches.iter_mut())
            .map(|(searcher, position, seed)| Job {
                searcher,
                position,
                limits: Limits::from_nodes(100 * *seed as u64),
            })
            .collect();
        let results = analyse_jobs(&mut jobs, 40, 8, &mut create_external_evaluator()).unwrap();
        results.into_iter().flatten().map(|analysis| (analysis.line, analysis.value)).collect()
    };
    assert_eq!(
        analyse_fields(&[2, 1, 3]),
        [[2], [1], [3]].map(|seed| analyse_fields(&seed)).concat()
    );
}

#[test]
fn external_and_built_in_search_agree_on_the_value() {
    let [built_in, external] = analyse_both_ways(&generate_field(1), 2000, 1);
    assert!((built_in[0].value - external[0].value).abs() < 0.1);
}

#[test]
fn whole_game_in_a_small_reused_graph_is_legal() {
    let mut searcher = Searcher::try_new(create_evaluator(), Settings::STANDARD, 0, 1).unwrap();
    let mut position = generate_field(3);
    while !position.is_over() {
        let limits = Limits { reuse: true, ..Limits::from_nodes(300) };
        let cell = searcher.search(&position, &limits, &mut || false)[0].cell;
        assert!(position.can_afford(position.tile(cell)));
        position.plant(cell);
    }
}
