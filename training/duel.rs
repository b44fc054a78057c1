//! A quick match at a fixed number of nodes, which other jobs on the machine can't disturb.

use hive_core::eval::Network;
use hive_core::parallel::{Interrupt, share_out};
use rand::SeedableRng;

use crate::Random;
use crate::play::{MAX_PLIES, best_line, new_engine, new_game, random_move, white_result};

/// The first network's Elo over the second, from pairs of games with colours swapped.
pub fn duel(networks: &[Network; 2], pairs: usize, nodes: u64, threads: usize) -> String {
    let play_pair = |scores: &mut Vec<f32>, pair: usize| {
        let random = &mut Random::seed_from_u64(!(pair as u64));
        let mut opening = new_game(random);
        for _ in 0..4 {
            opening.push_legal(random_move(&opening, random));
        }
        let mut score = 0.0;
        for white in 0..2 {
            let (mut game, mut engines) = (opening.clone(), [new_engine(), new_engine()]);
            while game.outcome().is_none() && game.position().ply() < MAX_PLIES {
                let player = white ^ game.position().turn() as usize;
                game.push_legal(
                    best_line(&mut engines[player], &networks[player], &game, nodes).moves[0],
                );
            }
            let result = white_result(&game).unwrap_or(0.5);
            score += if white == 0 { result } else { 1.0 - result } / 2.0;
        }
        scores.push(score);
    };
    let scores = share_out(pairs, threads, &Interrupt::never(), play_pair).concat();
    let count = scores.len() as f32;
    let mean = scores.iter().sum::<f32>() / count;
    let error = scores.iter().map(|score| (score - mean).powi(2)).sum::<f32>().sqrt() / count;
    let elo = |score: f32| 400.0 * (score / (1.0 - score)).log10();
    let (low, high) = (elo((mean - 1.96 * error).max(0.0)), elo((mean + 1.96 * error).min(1.0)));
    format!("{:+.0} Elo, 95% interval {low:+.0} to {high:+.0}", elo(mean))
}
