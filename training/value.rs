//! Fits the value network to a blend of later search scores and the game's result: TD(λ).

use hive_core::bitboard::Bitboard;
use hive_core::eval::layout::POSITION_GROUPS;
use hive_core::eval::{HIDDEN, Network, SCORE_SCALE, Survey, WIDTH};
use hive_core::position::{AnyPosition, Position, PositionJob};
use hive_core::rules::Hive;
use hive_core::search::score::WIN;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use crate::Random;
use crate::factors::{Adam, Factored, add, quantised, real, schedule};
use crate::play::LabelledGame;

const LAMBDA: f32 = 0.8;

struct Plan {
    epochs: usize,
    rate: f32,
    decay: f32,
}

/// These gave the least held-out error in `train fit`, among a few that were tried.
const FROM_NOTHING: Plan = Plan { epochs: 5, rate: 0.003, decay: 0.4 };
const REFINING: Plan = Plan { epochs: 6, rate: 0.0005, decay: 3.2 };

const BATCH: usize = 4096;
/// One game in so many is held out.
const HOLD_OUT: usize = 40;

struct Sample {
    rows: Box<[u16]>,
    /// The expected result for the side to move.
    target: f32,
}

struct Rows;

impl PositionJob for Rows {
    type Output = Box<[u16]>;
    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Box<[u16]> {
        let mut rows = Vec::with_capacity(128);
        Survey::of(&Hive::<B>::of(position)).for_each_row(|row| rows.push(row as u16));
        rows[..].into()
    }
}

fn logistic(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

fn add_samples(game: &LabelledGame, samples: &mut Vec<Sample>) {
    let mut targets = vec![0.0; game.plies.len()];
    let white_moved_last = game.plies.len() % 2 == 1;
    let mut later =
        game.white_result.map(|result| if white_moved_last { result } else { 1.0 - result });
    for (ply, target) in game.plies.iter().zip(&mut targets).rev() {
        let searched = logistic(ply.score as f32 / SCORE_SCALE as f32);
        // What follows a random move says nothing of the position before it.
        let trusted = later.filter(|_| ply.played == ply.best).unwrap_or(searched);
        *target = (1.0 - LAMBDA) * searched + LAMBDA * trusted;
        later = Some(1.0 - *target);
    }
    let mut position = AnyPosition::new(game.game_type, false);
    for (ply, target) in game.plies.iter().zip(targets) {
        // The search finds a win in one without asking the network.
        if ply.score != WIN - 1 {
            samples.push(Sample { rows: position.run(Rows), target });
        }
        position.play(ply.played);
    }
}

struct Model {
    embeddings: Factored<WIDTH>,
    hidden: Adam,
    output: Adam,
}

impl Model {
    /// The network's weights, or random ones if it has none.
    fn of(network: &Network, random: &mut Random) -> Self {
        let spread = if network.is_untrained() { 1.0 } else { 0.0 };
        let mut weight = |stored| {
            real(stored, Network::WEIGHT_SCALE) + spread * random.random_range(-0.25..0.25)
        };
        let mut hidden = Vec::new();
        for input in 0..WIDTH {
            hidden.extend(network.hidden.0[input / 2].map(|pair| weight(pair[input % 2])));
        }
        let output = network.output.map(weight).into();
        let embedding = |stored| real(stored, Network::EMBEDDING_SCALE);
        hidden.extend(network.biases.map(embedding));
        let rows = network.embeddings.iter().map(|row| row.0.map(embedding)).collect();
        Self {
            embeddings: Factored::new(POSITION_GROUPS, rows, || {
                spread * random.random_range(-0.02..0.022)
            }),
            hidden: Adam::new(hidden),
            output: Adam::new(output),
        }
    }

    fn store(&self, network: &mut Network) {
        for (stored, row) in network.embeddings.iter_mut().zip(&self.embeddings.rows) {
            stored.0 = row.map(|weight| quantised(weight, Network::EMBEDDING_SCALE));
        }
        let hidden = self.hidden.weights.as_chunks::<HIDDEN>().0;
        for unit in 0..HIDDEN {
            for (input, row) in hidden[..WIDTH].iter().enumerate() {
                network.hidden.0[input / 2][unit][input % 2] =
                    quantised(row[unit], Network::WEIGHT_SCALE);
            }
            network.biases[unit] = quantised(hidden[WIDTH][unit], Network::EMBEDDING_SCALE);
            network.output[unit] = quantised(self.output.weights[unit], Network::WEIGHT_SCALE);
        }
    }

    /// The squared error. With `learns`, the gradient of the cross-entropy is added up too.
    #[inline(always)]
    fn run(&mut self, sample: &Sample, learns: bool) -> f32 {
        let mut inputs = [0.0; WIDTH];
        for &row in &sample.rows {
            add(&mut inputs, &self.embeddings.rows[usize::from(row)], 1.0);
        }
        let inputs = inputs.map(|input| input.max(0.0));
        let weights = self.hidden.weights.as_chunks::<HIDDEN>().0;
        let mut hidden = weights[WIDTH];
        for (row, &input) in weights.iter().zip(&inputs) {
            add(&mut hidden, row, input);
        }
        let hidden = hidden.map(|unit| unit.max(0.0));
        let output = &self.output.weights.as_chunks::<HIDDEN>().0[0];
        let error = logistic(dot(&hidden, output)) - sample.target;
        if learns {
            let at_hidden: [f32; HIDDEN] =
                std::array::from_fn(|unit| f32::from(hidden[unit] > 0.0) * error * output[unit]);
            let at_inputs: [f32; WIDTH] = std::array::from_fn(|unit| {
                f32::from(inputs[unit] > 0.0) * dot(&at_hidden, &weights[unit])
            });
            add(&mut self.output.gradient.as_chunks_mut().0[0], &hidden, error);
            let gradient = self.hidden.gradient.as_chunks_mut().0;
            for (row, &input) in gradient.iter_mut().zip(&inputs) {
                add(row, &at_hidden, input);
            }
            add(&mut gradient[WIDTH], &at_hidden, 1.0);
            for &row in &sample.rows {
                add(&mut self.embeddings.gradient[usize::from(row)], &at_inputs, 1.0);
            }
        }
        error * error
    }
}

/// In eight lanes, which the compiler can keep in a vector.
#[inline(always)]
fn dot(left: &[f32; HIDDEN], right: &[f32; HIDDEN]) -> f32 {
    let mut lanes = [0.0; 8];
    for index in 0..HIDDEN {
        lanes[index % 8] += left[index] * right[index];
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

/// Returns the mean squared error on the held-out games.
pub fn fit(games: &[LabelledGame], network: &mut Network) -> f32 {
    let (mut samples, mut held_out) = (Vec::new(), Vec::new());
    for (number, game) in games.iter().enumerate() {
        add_samples(game, if number % HOLD_OUT == 1 { &mut held_out } else { &mut samples });
    }
    let random = &mut Random::seed_from_u64(0);
    let mut model = Model::of(network, random);
    let plan = if network.is_untrained() { FROM_NOTHING } else { REFINING };
    let (steps, mut step) = (plan.epochs * samples.len().div_ceil(BATCH), 0);
    for _ in 0..plan.epochs {
        samples.shuffle(random);
        for batch in samples.chunks(BATCH) {
            // Touching a batch's rows first lets their cache misses overlap.
            let lines = batch.iter().flat_map(|sample| sample.rows.iter().step_by(32));
            std::hint::black_box(lines.fold(0, |all, row| all | row));
            for sample in batch {
                model.run(sample, true);
            }
            step += 1;
            let rate = schedule(plan.rate, step as f32 / steps as f32);
            model.embeddings.step(rate, plan.decay);
            model.hidden.step(rate, 0.0);
            model.output.step(rate, 0.0);
        }
    }
    model.store(network);
    held_out.iter().map(|sample| model.run(sample, false)).sum::<f32>() / held_out.len() as f32
}
