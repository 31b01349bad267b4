//! The network's input features and its training targets.

use td_engine::eval::overlap::compute_overlaps;
use td_engine::game::arms::ArmCodes;
use td_engine::game::text::parse_notation;
use td_engine::game::tile::{Cell, Side};
use td_engine::players::config::Options;
use td_engine::search::candidate::Candidate;
use td_engine::search::graph::NodeId;
use td_engine::train::starts::balance_position;
use td_engine::train::targets::{ValueEstimate, compute_policy_target, compute_value_targets};

/// Takes (best, played) pairs, and returns the targets in thousandths.
fn compute_targets(values: &[Option<(f32, f32)>], terminal: Option<f32>) -> Vec<Option<i32>> {
    let convert = |(best, played)| ValueEstimate { best, played };
    let estimates: Vec<_> = values.iter().map(|pair| pair.map(convert)).collect();
    let round = |target: f32| (1000.0 * target).round() as i32;
    compute_value_targets(&estimates, terminal).into_iter().map(|value| value.map(round)).collect()
}

#[test]
fn td_error_decays_and_alternates_sign() {
    let targets = compute_targets(&[Some((0.0, 0.0)); 3], Some(-1.0));
    assert_eq!(targets, [Some(729), Some(-810), Some(900)]);
}

#[test]
fn exploratory_move_without_td_error_keeps_the_target() {
    let targets = compute_targets(&[Some((0.5, -0.25)), Some((0.25, 0.25))], None);
    assert_eq!(targets, [Some(500), Some(250)]);
}

#[test]
fn unsearched_ply_stops_propagation_and_targets_are_clamped() {
    let targets = compute_targets(&[Some((0.1, 0.1)), None, Some((0.9, 0.0))], Some(-1.0));
    assert_eq!(targets, [Some(100), None, Some(1000)]);
}

#[test]
fn policy_target_follows_visits_unless_a_move_is_proven_not_to_lose() {
    let compute_target = |proven| {
        let create_candidate = |cell, visits, proven| Candidate {
            cell: Cell(cell),
            visits,
            value: 0.0,
            proven,
            child: NodeId::NONE,
        };
        compute_policy_target(&[create_candidate(1, 5, proven), create_candidate(2, 9, None)])
    };
    assert_eq!(compute_target(None), [(Cell(2), 8.3), (Cell(1), 4.3)]);
    assert_eq!(compute_target(Some(-1)), compute_target(None));
    assert_eq!(compute_target(Some(0)), [(Cell(1), 1.0)]);
}

#[test]
fn balancing_gives_the_losing_side_minimal_gold() {
    let mut evaluator =
        Options { level: Some(5), ..Options::default() }.validate().unwrap().create_evaluator();
    let mut balance = |mover: &str, gold: [i32; 2]| {
        let notation = format!("8/8/8/8/8/8/8/8 {mover} {} {} 100", gold[0], gold[1]);
        let mut position = parse_notation(&notation).unwrap();
        balance_position(&mut position, &mut evaluator);
        Side::BOTH.map(|side| position.gold(side))
    };
    for mover in ["tulips", "daisies"] {
        let [tulips, daisies] = balance(mover, [100, 80]);
        assert!(tulips == 100 && (81..120).contains(&daisies), "{mover}: {daisies}");
        assert_eq!(balance(mover, [tulips, daisies]), [tulips, daisies]);
        assert_eq!(balance(mover, [10, 5000]), [50, 5000]);
    }
}

#[test]
fn overlap_classes_locate_intersections_in_any_orientation() {
    let classify = |rows: &str, tulips: (usize, usize), daisies: (usize, usize)| {
        let mut codes = ArmCodes::default();
        codes.update(&parse_notation(&format!("{rows} tulips 9 9 9")).unwrap());
        let cells = [tulips, daisies].map(|(row, col)| Cell::at(row, col));
        compute_overlaps(cells.map(|cell| [(cell, codes.by_cell[cell.index()]); 3]), Side::BOTH)[0]
            [0]
    };
    // The centre is on a daisy at distance 2; two gaps are on daisies, and two or more in gaps.
    assert_eq!(classify("8/8/3D4/TTTD4/3D4/8/8/8", (3, 3), (1, 3)), [4, 8]);
    assert_eq!(classify("8/8/8/4D3/4DTTT/4D3/8/8", (4, 4), (6, 4)), [4, 8]);
    assert_eq!(classify("TTT1DDD1/8/8/8/8/8/8/8", (0, 3), (0, 3))[0], 1);
    assert_eq!(classify("TTT5/8/8/8/8/8/8/5DDD", (0, 3), (7, 4)), [0, 0]);
    // Rows do not wrap around.
    assert_eq!(classify("4TTT1/8/8/D7/D7/D7/8/8", (0, 7), (2, 0)), [0, 0]);
}
