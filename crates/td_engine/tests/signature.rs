//! The search gives the same results on every CPU. CI runs this file on Arm too.

use td_engine::players::bench::{NODES, bench};
use td_engine::players::config::Options;

fn compute_signature(options: Options) -> String {
    let mut searcher = options.validate().unwrap().create_searcher().unwrap();
    format!("{:08x}", bench(&mut searcher, NODES, &mut || false).signature)
}

/// Only a deliberate change of the search or the weights may change this signature.
#[test]
fn bot_signature_is_unchanged() {
    assert_eq!(compute_signature(Options::default()), "98737e0e");
}

/// This signature must never change, because the levels define the rating scale.
#[test]
fn level_signature_is_unchanged() {
    assert_eq!(compute_signature(Options { level: Some(10), ..Options::default() }), "796e40f3");
}
